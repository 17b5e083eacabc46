// The tree of the paths tried, as rows.
//
// The largest branch of a fork goes on at its level, below the others. So a path is one straight
// line however long it is, and n nodes need at most log n levels.

import type { Node } from "./protocol.ts";

export interface Row extends Node {
  /** How many transitions lead to it. */
  steps: number;
  children: Row[];
  index: number;
  level: number;
  /** The first node of its branch, or nothing on the trunk. */
  head?: Row;
  /** How many nodes its subtree has. On the trunk, it may be out of date. */
  size: number;
}

export class Paths {
  /** By number, so each after its parent. */
  readonly nodes: Row[] = [];
  rows: Row[] = [];

  add(nodes: Node[]): void {
    let extendsTrunk = true;
    for (const node of nodes) {
      const parent = this.parentOf(node);
      const steps = parent ? parent.steps + Number(node.kind !== "choice") : 0;
      const index = this.rows.length;
      const row = { ...node, steps, children: [], index, level: 0, head: undefined, size: 1 };
      extendsTrunk &&= parent === this.rows.at(-1);
      parent?.children.push(row);
      this.nodes.push(row);
      this.rows.push(row);
    }
    if (!extendsTrunk) this.arrange();
  }

  parentOf({ parent }: Node): Row | undefined {
    return parent === null ? undefined : this.nodes[parent];
  }

  private arrange(): void {
    const { nodes } = this;
    for (let number = nodes.length - 1; number >= 0; number--) {
      const node = nodes[number];
      if (!node) continue;
      node.size = 1;
      for (const child of node.children) node.size += child.size;
    }
    for (const node of nodes) {
      this.rows[node.index] = node;
      let largest = node.children[0];
      if (!largest) continue;
      for (const child of node.children) if (child.size > largest.size) largest = child;
      let index = node.index + 1;
      for (const child of node.children) {
        if (child === largest) continue;
        [child.index, child.level, child.head] = [index, node.level + 1, child];
        index += child.size;
      }
      largest.index = index;
      largest.level = node.level;
      largest.head = node.head;
    }
  }
}

/** Whether the path to `end` goes through `row`. */
export function leadsTo(row: Row, end: Row): boolean {
  return row.index <= end.index && (row.level === 0 || end.index < row.index + row.size);
}
