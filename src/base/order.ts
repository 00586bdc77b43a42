/** The natural order: numbers as numbers, strings by UTF-16 code unit, arrays item by item. */
export function compareValues(a: unknown, b: unknown): number {
  if (!Array.isArray(a) || !Array.isArray(b))
    return (a as number) < (b as number) ? -1 : Number((a as number) > (b as number));
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = compareValues(a[index], b[index]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}
