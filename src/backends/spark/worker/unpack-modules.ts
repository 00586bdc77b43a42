import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFile } from '../../../base/installation.ts';
import { shipment } from '../../../closure/shipped-modules.ts';
import { ARCHIVE_ENTRY, type ModuleArchive } from '../module-archive.ts';

/** From now on, the program's modules come from the archive, which is put in `folder`. */
export function unpackModules({ files, links }: ModuleArchive, folder: string): void {
  const placeOf = (name: string): string => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    return join(folder, name);
  };
  // Executable, since a package may hold programs.
  for (const [name, content] of files) writeFileSync(placeOf(name), content, { mode: 0o700 });
  for (const [name, target] of links) symlinkSync(join(folder, target), placeOf(name));
  symlinkSync(packageFile(), placeOf(join('node_modules', 'tsshell')));
  shipment.entry = join(folder, ARCHIVE_ENTRY);
}
