// A column chunk is one leaf of one row group: perhaps a dictionary page, and then data pages.

import type { ColumnChunk, CompressionCodec, PageHeader } from 'hyparquet';
import { ByteBuffer } from '../../output/byte-buffer.ts';
import { storageOf } from '../column-types.ts';
import { hyparquet } from '../library.ts';
import { COMPRESSORS } from '../page-codecs.ts';
import { bitWidth, type PlainValues, viewOf } from '../plain-values.ts';
import { addBits, addRepeatedRun, addRuns } from './bit-packing.ts';
import { dictionaryOf } from './dictionary.ts';
import type { Leaf, Levels } from './levels.ts';
import { boundsOf } from './statistics.ts';

const PAGE_BYTES = 2 ** 20;
const NO_VALUES: PlainValues = { bytes: new Uint8Array(0), count: 0, width: 4 };

type LibraryWriter = InstanceType<ReturnType<typeof hyparquet>['ByteWriter']>;

/** The contents of the page that is being made. */
const page = new ByteBuffer();

export function writeChunk(out: LibraryWriter, leaf: Leaf, codec: CompressionCodec): ColumnChunk {
  const { levels, type, path } = leaf;
  const plain = leaf.values?.toPlain() ?? NO_VALUES;
  const dictionary = dictionaryOf(plain);
  const encoding = dictionary ? 'RLE_DICTIONARY' : 'PLAIN';
  const start = out.offset;
  let savedBytes = 0;
  const writePage = (content: Uint8Array, header: Omit<PageHeader, `${string}_page_size`>): void => {
    const stored = COMPRESSORS[codec]?.(content) ?? content;
    const sizes = { uncompressed_page_size: content.length, compressed_page_size: stored.length };
    hyparquet().writePageHeader(out, { ...header, ...sizes });
    out.appendBytes(stored);
    savedBytes += content.length - stored.length;
  };

  if (dictionary) {
    const { bytes, count } = dictionary.entries;
    writePage(bytes, { type: 'DICTIONARY_PAGE', dictionary_page_header: { num_values: count, encoding: 'PLAIN' } });
  }
  const dataStart = out.offset;
  const entries = levels.definitions.length;
  const perPage = Math.ceil(
    entries / Math.max(1, Math.round((dictionary ? entries : plain.bytes.length) / PAGE_BYTES)),
  );
  for (let from = 0, value = 0, offset = 0; from < entries; ) {
    let to = Math.min(from + perPage, entries);
    while (to < entries && levels.repetitions[to] !== 0) to++;
    page.length = 0;
    const count = addLevels(levels, from, to);
    if (dictionary) addCodes(dictionary.codes.subarray(value, value + count), dictionary.entries.count);
    else if (type.kind === 'boolean') addBits(page, plain.bytes.subarray(value, value + count), 1);
    else offset = addPlain(plain, offset, count);
    const levelEncodings = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
    const data_page_header = { num_values: to - from, encoding, ...levelEncodings } as const;
    writePage(page.contents(), { type: 'DATA_PAGE', data_page_header });
    from = to;
    value += count;
  }

  return {
    file_offset: BigInt(start),
    meta_data: {
      type: storageOf(type).type ?? 'BYTE_ARRAY',
      encodings: dictionary ? ['PLAIN', 'RLE', encoding] : ['PLAIN', 'RLE'],
      path_in_schema: path,
      codec,
      num_values: BigInt(entries),
      total_compressed_size: BigInt(out.offset - start),
      total_uncompressed_size: BigInt(out.offset - start + savedBytes),
      data_page_offset: BigInt(dataStart),
      dictionary_page_offset: dictionary && BigInt(start),
      statistics: { null_count: BigInt(entries - plain.count), ...boundsOf(dictionary?.entries ?? plain, type) },
    },
  };
}

/** Returns how many of the entries have a value. */
function addLevels(levels: Levels, from: number, to: number): number {
  const { definitions, repetitions, maxDefinition, maxRepetition, isFull } = levels;
  if (maxRepetition > 0) withLength(() => addRuns(page, repetitions.subarray(from, to), bitWidth(maxRepetition)));
  if (isFull) {
    withLength(() => addRepeatedRun(page, maxDefinition, to - from, bitWidth(maxDefinition)));
    return to - from;
  }
  withLength(() => addRuns(page, definitions.subarray(from, to), bitWidth(maxDefinition)));
  let count = 0;
  for (let i = from; i < to; i++) if (definitions[i] === maxDefinition) count++;
  return count;
}

/** Puts the length of what `add` adds to the page in front of it. */
function withLength(add: () => void): void {
  const start = page.length;
  page.addInt32(0);
  add();
  page.view.setInt32(start, page.length - start - 4, true);
}

function addCodes(codes: Int32Array, dictionarySize: number): void {
  const width = Math.max(1, bitWidth(dictionarySize - 1));
  page.addByte(width);
  addRuns(page, codes, width);
}

/** Adds `count` values from the byte `offset` on, and returns where they end. */
function addPlain({ bytes, width }: PlainValues, offset: number, count: number): number {
  const view = viewOf(bytes);
  let end = offset + count * width;
  if (width === 0) for (let i = 0; i < count; i++) end += 4 + view.getInt32(end, true);
  page.addBytes(bytes, offset, end);
  return end;
}
