/** What an executor must load before it can open closures. */
export interface Definitions {
  readonly version: number;
}

export function currentDefinitions(): Definitions {
  return { version: 0 };
}

export async function adoptDefinitions(_definitions: Definitions): Promise<void> {}
