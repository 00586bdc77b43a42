// Executors import modules for themselves, so what a program does to a package on the driver does not reach its tasks.
// Of what it does to the user's own module, only the changed values do. The warning is given only if a statement is
// there for its effect, something has really changed, and a task depends on it.
import { isBuiltin } from 'node:module';
import { basename, extname, isAbsolute, relative } from 'node:path';
import { useListeners } from '../closure/implicit-uses.ts';
import { ModuleState, type Place } from '../closure/module-state.ts';
import { latestVersion, loadExport, type ModuleExport, moduleListeners, wasLoaded } from '../closure/modules.ts';
import { isOwnFile, loadedOwnFiles, type OwnFile, ownFile } from '../closure/own-files.ts';
import { setupWatchers } from '../closure/setups.ts';
import { log } from '../core/support/log.ts';
import { hasBuiltInPrototype } from '../serializer/object-description.ts';
import { type Effect, findEffects, valueAt } from './imports.ts';
import { parseTypeScript } from './parse.ts';

interface Suspect extends Effect {
  readonly filename: string;
  readonly directory: string;
  /** As it was before the statement could run. Missing until its modules are loaded. */
  state?: ModuleState;
}

const MAX_CODE_LENGTH = 60;

const suspects = new Set<Suspect>();
/** Those at the top level of the user's own modules, which an executor runs only if it imports that file. */
const effectsOfFiles = new WeakMap<OwnFile, Effect[]>();
const setupCode: string[] = [];
const warned = new WeakSet<Effect>();

/** Call it before the code that has these statements runs. */
export function watchEffects(effects: readonly Effect[], filename: string, directory: string): void {
  const isOfInterest = ({ targets: [{ specifier }] }: Effect): boolean =>
    !isBuiltin(specifier) && specifier !== 'tsshell';
  for (const effect of effects.filter(isOfInterest)) suspects.add({ ...effect, filename, directory });
  noteStates();
  moduleListeners.add(noteStates);
  setupWatchers.add(excuseSetup);
  useListeners.add(checkUses);
}

function noteStates(): void {
  for (const suspect of suspects) suspect.state ??= stateOf(suspect);
}

function stateOf({ targets, directory, isBareImport }: Suspect): ModuleState | undefined {
  const sources = targets.map(({ kind, specifier }) => latestVersion({ kind, specifier, directory }));
  if (isBareImport || !wasLoaded(sources[0])) return undefined;
  const roots = targets.flatMap(({ path }, at) => {
    const exports = wasLoaded(sources[at]) ? loadExport({ source: sources[at] }) : undefined;
    // A method's object too, which it reaches as `this`.
    return [
      valueAt(exports, path),
      at === 0 && path.length > (targets[0].kind === 'import' ? 1 : 0)
        ? valueAt(exports, path.slice(0, -1))
        : undefined,
    ];
  });
  return new ModuleState(roots);
}

/** What a setup changes, it changes on the executors too. */
function excuseSetup(): () => void {
  const blameless = [...suspects].filter(({ state }) => !state?.changes().length);
  return () => {
    for (const suspect of blameless) suspect.state = stateOf(suspect);
  };
}

function checkUses(op: string, code: readonly string[], allUsed: readonly ModuleExport[]): void {
  if (op === 'setup') setupCode.push(...code);
  const used = allUsed.filter(({ source }) => !isBuiltin(source.specifier));
  if (op === 'setup' || used.length === 0) return;
  const files = used.flatMap(({ source }) => source.version?.files.flatMap(each => ownFile(each) ?? []) ?? []);
  const specifiers = [...used.map(({ source }) => source.specifier), ...files.flatMap(file => file.specifiers)];
  const usesPackageOf = ({ targets: [{ specifier }], isBareImport }: Effect): boolean =>
    !isOwnFile(specifier) &&
    !isBuiltin(specifier) &&
    !(isBareImport && specifiers.includes(specifier)) &&
    specifiers.some(each => packageOf(each) === packageOf(specifier));
  const runsInTasks = (effect: Effect): boolean =>
    [...setupCode, ...code].some(text =>
      text.includes(effect.isBareImport ? effect.targets[0].specifier : effect.code),
    );
  let reachable: ModuleState | undefined;
  const isLost = (suspect: Suspect): boolean => {
    if (suspect.isBareImport) return usesPackageOf(suspect);
    const changes = suspect.state?.changes() ?? [];
    if (isAssignmentToOwnData(suspect, changes)) return false;
    if (changes.length === 0 || usesPackageOf(suspect)) return changes.length > 0;
    reachable ??= new ModuleState(used.filter(({ source }) => wasLoaded(source)).map(loadExport));
    return changes.some(place => reachable?.includes(place));
  };

  for (const suspect of suspects) {
    if (!warned.has(suspect) && !runsInTasks(suspect) && isLost(suspect)) warn(suspect, suspect.filename, op);
  }
  for (const file of loadedOwnFiles()) {
    const isImported = files.includes(file) || setupCode.some(text => text.includes(`/${stemOf(file.file)}`));
    if (isImported || !file.specifiers.some(specifier => !isOwnFile(specifier) && !isBuiltin(specifier))) continue;
    for (const effect of effectsOf(file)) {
      if (!warned.has(effect) && usesPackageOf(effect) && !runsInTasks(effect)) warn(effect, file.file, op);
    }
  }
}

/** Such a statement has no effect but the value, which tasks get. */
function isAssignmentToOwnData({ targets, code }: Effect, changes: readonly Place[]): boolean {
  const isData = (place: Place): boolean => typeof place === 'object' && hasBuiltInPrototype(place);
  return isOwnFile(targets[0].specifier) && /^[\w$.]+\s*=[^=]/.test(code) && changes.every(isData);
}

function effectsOf(file: OwnFile): Effect[] {
  if (!effectsOfFiles.has(file)) {
    effectsOfFiles.set(file, []);
    try {
      const { js, tree } = parseTypeScript(file.text, file.file);
      effectsOfFiles.set(
        file,
        findEffects(js, tree).filter(({ isInFunction }) => !isInFunction),
      );
    } catch {
      // Node has loaded it, so it is only in a syntax that we do not read.
    }
  }
  return effectsOfFiles.get(file) as Effect[];
}

function packageOf(specifier: string): string {
  const name = specifier.split('/node_modules/').at(-1) as string;
  return /^(@[^/]+\/)?[^/]*/.exec(name)?.[0] as string;
}

function stemOf(file: string): string {
  return basename(file, extname(file));
}

function warn(effect: Effect, filename: string, op: string): void {
  warned.add(effect);
  const { specifier } = effect.targets[0];
  const oneLine = effect.code.replace(/\s+/g, ' ');
  const code = oneLine.length > MAX_CODE_LENGTH ? `${oneLine.slice(0, MAX_CODE_LENGTH)}…` : oneLine;
  const remedy = effect.isBareImport ? `await sc.setup(() => import("${specifier}"))` : `sc.setup(() => { ${code} })`;
  const place = `${isAbsolute(filename) ? relative('', filename) : filename}:${effect.line}`;
  const outcome = isOwnFile(specifier)
    ? `runs on the driver only. The function given to ${op}() sees the values that it has changed in your own modules, which is usually enough. Only if every executor must run it again, write`
    : `has its effect on the driver only. Executors import "${specifier}" for themselves, so the function given to ${op}() will run without it. Write`;
  log.warn('ClosureCleaner', `${code}, at ${place}, ${outcome} ${remedy}.`);
}
