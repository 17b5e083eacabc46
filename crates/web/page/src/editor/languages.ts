// What the editor itself knows of each language: enough to colour comments and literals at once,
// to match brackets and to comment lines out. The language server colours the words of LNT, LOTOS
// and MCL. It leaves the other languages plain, so their keywords are here.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { kindOf } from "../files/kinds.ts";

interface Syntax {
  /** The language server does not read it. */
  isUnchecked?: boolean;
  blockComment?: { open: string; close: string };
  lineComment?: string;
  keywords?: string;
  /** Tried first, at the start of a line. */
  lineStarts?: [RegExp, string][];
}

const EXP_KEYWORDS = `abstraction all behaviour but cut end gate generation hide in label of par partial
  prio reduction rename sync total using with`;
const SVL_KEYWORDS = `${EXP_KEYWORDS} check comparison deadlock expected is leaf livelock node property
  result root smart user verify strong branching divbranching observational safety trace weak tau
  compression confluence divergence`;
const C_KEYWORDS = `break case char const continue default do double else enum extern float for goto if
  int long return short signed sizeof static struct switch typedef union unsigned void while`;
const XTL_KEYWORDS = `any apply assert def else else_if end_assert end_def end_exists end_for end_forall
  end_if end_let end_library end_macro end_use exists for forall from if in let library macro of on
  then to use where while`;

const BLOCKS = { blockComment: { open: "(*", close: "*)" } };
const BOTH = { ...BLOCKS, lineComment: "--" };
const LIKE_C = { isUnchecked: true, blockComment: { open: "/*", close: "*/" }, lineComment: "//" };
const SYNTAXES: Record<string, Syntax> = {
  LNT: BOTH,
  LOTOS: BLOCKS,
  MCL: BLOCKS,
  XTL: { ...BLOCKS, keywords: XTL_KEYWORDS },
  EXP: { ...BOTH, keywords: EXP_KEYWORDS },
  SVL: { ...BOTH, keywords: SVL_KEYWORDS, lineStarts: [[/^\s*%.*/, "meta"]] },
  SEQ: { keywords: "any deadlock until while", lineStarts: [[/^(?!\s*["[<(~]).+/, "comment"]] },
  AUT: { keywords: "des" },
  "Label rules": { keywords: "all but hide rename" },
  FC2: {
    isUnchecked: true,
    keywords: "behav behavs edge edges hook logic net nets struct vertex vertice",
  },
  C: { ...LIKE_C, keywords: C_KEYWORDS, lineStarts: [[/^\s*#\s*\w+/, "meta"]] },
  DOT: { ...LIKE_C, keywords: "digraph edge graph node subgraph" },
};

/** Whether the language server reads it. */
export function isChecked(path: string): boolean {
  const syntax = SYNTAXES[kindOf(path).name];
  return syntax !== undefined && !syntax.isUnchecked;
}

function classOf(stream: StringStream, syntax: Syntax, keywords: Set<string>): string | null {
  const lineStarts = stream.sol() ? (syntax.lineStarts ?? []) : [];
  const whole = lineStarts.find(([pattern]) => stream.match(pattern));
  if (whole) return whole[1];
  if (syntax.lineComment && stream.match(syntax.lineComment)) {
    stream.skipToEnd();
    return "comment";
  }
  if (stream.match(/^("([^"\\]|\\.)*"?|'([^'\\]|\\.)*')/)) return "string";
  if (stream.match(/^\d[\d.]*\b/)) return "number";
  if (stream.match(/^\w+/)) return keywords.has(stream.current()) ? "keyword" : null;
  stream.next();
  return null;
}

export function languageOf(path: string): Extension {
  const syntax = SYNTAXES[kindOf(path).name];
  if (!syntax) return [];
  const keywords = new Set(syntax.keywords?.split(/\s+/));
  const block = syntax.blockComment;
  return StreamLanguage.define({
    startState: () => ({ isInComment: false }),
    token(stream, state) {
      if (block && !state.isInComment && stream.match(block.open)) state.isInComment = true;
      if (!block || !state.isInComment) return classOf(stream, syntax, keywords);
      if (stream.skipTo(block.close) && stream.match(block.close)) state.isInComment = false;
      else stream.skipToEnd();
      return "comment";
    },
    languageData: { commentTokens: { line: syntax.lineComment, block } },
  });
}
