// A save refuses to replace a folder. So checks must not find the folders that they save to, nor leave them behind.
import { LocalFileSystem } from '../../io/local-file-system.ts';
import { joinPath, parentPath, pathName } from '../../io/path.ts';
import { qualified } from '../files.ts';

const files = new LocalFileSystem();
let asideCount = 0;

/** The folders that saves have made in the lessons' temporary folder. */
export class Saves {
  /** The learner may move to another folder, in which nothing must be touched. */
  private readonly folder = qualified('.');
  /** These were there from the start, so they are the course's data. */
  private readonly data = new Set(savesIn(this.folder));

  /**
   * Moves the saves that `paths` name out of the way. Returns a function that removes the saves which have been made
   * since, and then puts those back.
   */
  setAside(paths: readonly string[]): () => void {
    const { folder, data } = this;
    const isNamed = (save: string): boolean =>
      paths.some(path => `${joinPath(folder, path.replace(/^\.\//, ''))}/`.startsWith(`${save}/`));
    const hidden = joinPath(folder, `.set-aside-${++asideCount}`);
    const moves = savesIn(folder)
      .filter(save => save !== folder && !data.has(save) && isNamed(save))
      .map((save, index) => ({ save, aside: joinPath(hidden, String(index)) }));
    for (const { save, aside } of moves) move(save, aside);
    const before = new Set(savesIn(folder));
    return () => {
      for (const save of savesIn(folder)) if (!before.has(save)) files.delete(save);
      for (const { save, aside } of moves) {
        files.delete(save);
        move(aside, save);
      }
      files.delete(hidden);
    };
  }
}

function move(from: string, to: string): void {
  files.makeDirectories(parentPath(to));
  files.rename(from, to);
}

function savesIn(folder: string): string[] {
  const entries = files.list(folder);
  if (entries.some(({ path }) => pathName(path) === '_SUCCESS')) return [folder];
  return entries
    .filter(({ path, isDirectory }) => isDirectory && !/^(\.|node_modules$)/.test(pathName(path)))
    .flatMap(({ path }) => savesIn(path));
}
