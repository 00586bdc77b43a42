// A cut falls wherever the arithmetic says, most often inside a line:
//
//                partition 0 ┃ partition 1
//               to be or not ┃to be⏎that is the question
//               ╰─────────────────╯

import type { Encoding } from '../core/io/encoding.ts';
import { printable } from '../core/support/text.ts';
import { INPUT } from '../i18n/messages/splits.ts';
import { codecFor } from '../io/codecs/codecs.ts';
import { encodingNamed } from '../io/lines/encodings.ts';
import { abridge, paragraph, sections, stack, viewWidth } from '../terminal/layout.ts';
import { textWidth, truncateText } from '../terminal/table.ts';
import type { InputReport, LineReport, SplitReport } from './input-report.ts';

/** In bytes, in any encoding. */
const LONGEST_CHARACTER = 4;

interface Boundary {
  /** The split that starts at the cut. */
  readonly split: SplitReport;
  /** The last line that an earlier split reads, and that split's partition. */
  readonly line: LineReport;
  readonly owner: number;
  readonly next: LineReport | undefined;
}

/** A picture of each cut, with the line that lies across it. */
export function boundaryView({ files, splits, encoding }: InputReport, nameOf: (path: string) => string): string {
  const sizes = new Map(files.map(({ path, size }) => [path, size]));
  const pictures = abridge(
    findBoundaries(splits),
    boundary => picture(boundary, nameOf(boundary.split.path), encodingNamed(encoding), sizes.get(boundary.split.path)),
    INPUT.moreCuts,
  );
  return sections(pictures.length > 0 && paragraph(INPUT.lineRule), ...pictures);
}

function findBoundaries(splits: readonly SplitReport[]): Boundary[] {
  const boundaries: Boundary[] = [];
  let earlier: SplitReport | undefined;
  for (const split of splits) {
    if (split.start === 0) earlier = undefined;
    const line = earlier?.lines?.last;
    // In a compressed file the cuts count stored bytes and the lines decompressed ones, so they cannot be lined up.
    if (earlier && line && !codecFor(split.path)) {
      boundaries.push({ split, line, owner: earlier.partition, next: split.lines?.first });
    }
    if (split.lines?.last) earlier = split;
  }
  return boundaries;
}

function picture(boundary: Boundary, name: string, encoding: Encoding, fileSize: number | undefined): string {
  const { split, line, owner, next } = boundary;
  const half = Math.floor(viewWidth() / 2) - 2;
  const [head, tail] = cutLine(boundary, encoding);
  const before = keepEnd(printable(head), half);
  const endsFile = line.offset + encoding.encode(line.text).length === fileSize;
  const after = truncateText(`${printable(tail)}${endsFile ? '' : '⏎'}`, half);
  const rest = next && textWidth(after) < half - 3 ? truncateText(printable(next.text), half - textWidth(after)) : '';
  const margin = ' '.repeat(half - textWidth(before));
  const span = textWidth(before) + 1 + textWidth(after);
  const left = `${INPUT.partition(split.partition - 1)} `;
  return stack(
    paragraph(INPUT.cutAt(split.start, name)),
    `${' '.repeat(Math.max(half - textWidth(left), 0))}${left}┃ ${INPUT.partition(split.partition)}`,
    `${margin}${before}┃${after}${rest}`,
    `${margin}╰${'─'.repeat(Math.max(span - 2, 0))}╯`,
    paragraph(INPUT.lineOwner(line.line, line.offset === split.start, owner), '  '),
  );
}

/** The line's text on either side of the cut. */
function cutLine({ split, line: { offset, text }, next }: Boundary, encoding: Encoding): [string, string] {
  const bytes = encoding.encode(text);
  const stored = next ? next.offset - offset : bytes.length;
  // A line has another length if it holds invalid bytes, or if a byte order mark chose the encoding. The cut is then
  // placed in proportion.
  const isAsStored = stored >= bytes.length && stored <= bytes.length + 2 * encoding.unitSize;
  const cut = isAsStored ? split.start - offset : Math.round(((split.start - offset) / stored) * bytes.length);
  // A character that lies across the cut goes before it.
  for (let end = cut; end < Math.min(cut + LONGEST_CHARACTER, bytes.length); end++) {
    const head = encoding.decode(bytes.subarray(0, end), () => {});
    if (text.startsWith(head)) return [head, text.slice(head.length)];
  }
  const { length } = encoding.decode(bytes.subarray(0, cut + LONGEST_CHARACTER), () => {});
  return [text.slice(0, length), text.slice(length)];
}

function keepEnd(text: string, width: number): string {
  if (text.length <= 2 * width && textWidth(text) <= width) return text;
  const characters = [...text.slice(-2 * width)].slice(1);
  while (textWidth(characters.join('')) >= width) characters.shift();
  return `…${characters.join('')}`;
}
