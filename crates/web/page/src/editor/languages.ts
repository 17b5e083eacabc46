// What the editor itself knows of each language: enough to colour comments and literals at once,
// to match brackets and to comment lines out. The language server colours the words of LNT, LOTOS
// and MCL. It leaves the other languages plain, so their keywords are here.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { kindOf } from "../files/kinds.ts";

interface Syntax {
  hasBlockComments?: boolean;
  lineComment?: string;
  keywords?: string;
  /** Tried first, at the start of a line. */
  lineStarts?: [RegExp, string][];
}

const EXP_KEYWORDS = `abstraction all behaviour but cut end gate generation hide in label of par partial
  prio reduction rename sync total using with`;
const SVL_KEYWORDS = `${EXP_KEYWORDS} check comparison deadlock expected is leaf livelock node property
  result root smart user verify`;
const XTL_KEYWORDS = `any apply assert def else else_if end_assert end_def end_exists end_for end_forall
  end_if end_let end_library end_macro end_use exists for forall from if in let library macro of on
  then to use where while`;

const BLOCKS = { hasBlockComments: true };
const BOTH = { hasBlockComments: true, lineComment: "--" };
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
};

/** Nothing for a file that the language server does not read. */
export function syntaxOf(path: string): Syntax | undefined {
  return SYNTAXES[kindOf(path).name];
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
  const syntax = syntaxOf(path);
  if (!syntax) return [];
  const keywords = new Set(syntax.keywords?.split(/\s+/));
  const block = syntax.hasBlockComments ? { open: "(*", close: "*)" } : undefined;
  return StreamLanguage.define({
    startState: () => ({ isInComment: false }),
    token(stream, state) {
      if (block && !state.isInComment && stream.match(block.open)) state.isInComment = true;
      if (!state.isInComment) return classOf(stream, syntax, keywords);
      if (stream.match(/^.*?\*\)/)) state.isInComment = false;
      else stream.skipToEnd();
      return "comment";
    },
    languageData: { commentTokens: { line: syntax.lineComment, block } },
  });
}
