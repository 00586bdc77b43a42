import { isDeepStrictEqual } from 'node:util';
import { mixBits } from './random.ts';

export function keysEqual(a: unknown, b: unknown): boolean {
  return a === b || isDeepStrictEqual(a, b);
}

/** The `hashCode` that the key has in Scala, where an array is a tuple. */
export function hashKey(key: unknown): number {
  if (typeof key === 'string')
    return key.split('').reduce((hash, char) => (Math.imul(hash, 31) + char.charCodeAt(0)) | 0, 0);
  if (typeof key === 'number') return key | 0;
  if (typeof key === 'boolean') return key ? 1231 : 1237;
  if (!Array.isArray(key)) return 0;
  const mix = (hash: number, item: unknown): number => {
    const scaled = Math.imul(hashKey(item), 0xcc9e2d51);
    const mixed = hash ^ Math.imul((scaled << 15) | (scaled >>> 17), 0x1b873593);
    return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0;
  };
  return mixBits([`Tuple${key.length}`, ...key].reduce(mix, 0xcafebabe) ^ key.length);
}
