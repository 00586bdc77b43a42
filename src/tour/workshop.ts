// The temporary folder in which the tour runs, and the files that the lessons read.
import {
  accessSync,
  closeSync,
  constants,
  copyFileSync,
  mkdirSync,
  openSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { loadLibrary, packageFile } from '../base/installation.ts';
import { Random } from '../base/random.ts';
import { ScratchDirectory } from '../base/scratch.ts';
import { formatBytes } from '../base/text.ts';
import { codecFor } from '../io/codecs/codecs.ts';
import { attempt } from '../io/file-errors.ts';
import { SAMPLE_FILE } from './lessons.ts';

/** The link to the learner's text. Its real name might be taken for a glob or a comma list. */
export const OWN_FILE = 'yours.txt';

const MEBIBYTE = 2 ** 20;
const VISITS = 10_000;
const LOG_HOURS = ['0510-23', '0511-08', '0511-20', '0511-21', '0512-08'];

/** The full path of a text that the lessons can run on. */
export function checkOwnFile(file: string): string {
  const refuse = (reason: string): UserError =>
    new UserError('BAD_TOUR_FILE', `The tour cannot run on ${file}: ${reason}.`, {
      hint: 'Give --file one plain text file of a few lines or more.',
    });
  const status = attempt('read', file, () => statSync(file));
  if (!status.isFile()) throw refuse('it is not a regular file');
  if (status.size === 0) throw refuse('it is empty');
  if (codecFor(file)) throw refuse('it is compressed');
  attempt('read', file, () => accessSync(file, constants.R_OK));
  return realpathSync(file);
}

/** Makes the folder, fills it and moves there. It goes when the process ends. */
export function enterWorkshop(ownFile: string | undefined): string {
  const scratch = new ScratchDirectory();
  process.on('exit', () => scratch.remove());
  process.chdir(scratch.path);

  copyFileSync(packageFile('samples', 'data', SAMPLE_FILE), SAMPLE_FILE);
  if (ownFile) symlinkSync(ownFile, OWN_FILE);
  writeFileSync('tiny.txt', 'to be\nor not\n');
  mkdirSync('logs');
  for (const hour of LOG_HOURS) writeFileSync(join('logs', `${hour}.log`), `${hour} start\n${hour} stop\n`);
  writeFileSync(join('logs', '_SUCCESS'), '');

  const random = new Random(1);
  const visits = Array.from({ length: VISITS }, (_, id) => `${visit(id, random)}\n`).join('');
  writeFileSync('visits.csv', visits);
  const packed = loadLibrary<typeof import('node:zlib')>('node:zlib').gzipSync(visits);
  writeFileSync('half.gz', packed.subarray(0, packed.length >> 1));
  return scratch.path;
}

/** Writes a text file of so many mebibytes, and says what it made. */
export function makeBigFile(file: string, mebibytes: number): string {
  const random = new Random(2);
  const lineLength = 128;
  const line = (id: number): string => `${visit(id, random).padEnd(lineLength - 1, '.')}\n`;
  const block = Buffer.from(Array.from({ length: MEBIBYTE / lineLength }, (_, id) => line(id)).join(''));
  attempt('write', file, () => {
    const fd = openSync(file, 'w');
    try {
      for (let written = 0; written < mebibytes; written++) writeFileSync(fd, block);
    } finally {
      closeSync(fd);
    }
  });
  return `${file}: ${formatBytes(mebibytes * MEBIBYTE)}`;
}

/** Ten fields: city, page, status, bytes, id, time, user, address, browser and referrer. */
function visit(id: number, random: Random): string {
  const pick = (...choices: string[]): string => choices[random.below(choices.length)];
  return [
    pick('Beijing', 'Lagos', 'London', 'Mumbai', 'Paris'),
    `/shop/${pick('tea', 'jam', 'rice', 'bread')}/${random.below(100)}`,
    pick('200', '200', '200', '404'),
    random.below(9000) + 1000,
    id,
    new Date(Date.UTC(2024, 4, 11, 8, 0, id)).toISOString().slice(11, 19),
    `u${random.below(500)}`,
    `192.0.2.${random.below(250)}`,
    pick('Firefox', 'Safari', 'Chrome'),
    pick('search', 'mail', 'direct'),
  ].join(',');
}
