// Text of any length. The browser lays out only the pieces that are in sight.

import { copyButton, h, number } from "./dom.js";

const pieceLength = 4000;
const mostShown = 2_000_000;

export function textView(text) {
  if (text.length <= pieceLength) return h("pre.text", text);
  const view = h("pre.text");
  let at = 0;
  while (at < Math.min(text.length, mostShown)) {
    const piece = pieceAt(text, at);
    view.append(h("span.piece", piece));
    at += piece.length;
  }
  const rest = at < text.length && `${number(text.length - at)} more characters are not shown. `;
  // Selecting would add a line break wherever a long line was parted.
  return [view, h("p.faint.pad", rest, copyButton("Copy all", text))];
}

/** Is textView for indented text in a narrow column: a line that wraps keeps its indent. */
export function indentedView(text) {
  if (text.length > 5 * pieceLength) return textView(text);
  return h("pre.text", text.split("\n").map((whole) => {
    const line = h("span.line", whole.trimStart());
    line.style.paddingLeft = `${2 + (whole.length - line.textContent.length) / 2}ch`;
    return line;
  }));
}

/** Returns the next piece: whole lines if it can, and never half a character. */
function pieceAt(text, at) {
  const piece = text.slice(at, at + pieceLength);
  if (at + pieceLength >= text.length) return piece;
  const lines = piece.slice(0, piece.lastIndexOf("\n") + 1);
  return lines || (/[\ud800-\udbff]$/.test(piece) ? piece.slice(0, -1) : piece);
}
