import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs, {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { getAttributeSync, setAttributeSync } from '@napi-rs/xattr';
import { committerFor } from '../../src/io/output/committers.ts';
import { newStaging } from '../../src/io/output/staging.ts';
import { folderWith, PLAIN_ENV } from '../support/command.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { TSSHELL } from '../support/terminal.ts';

process.umask(0o022);
const sc = testContext();
const numbers = sc.range(0, 2, 1, 1);
const OVERWRITE = { mode: 'overwrite' };
const ONE_FILE = { mode: 'overwrite', singleFile: true };
const AS_ROOT = { skip: process.geteuid() !== 0 && 'needs root' };
const modeOf = (...path) => (statSync(join(...path)).mode & 0o7777).toString(8);
const textOf = (...path) => readFileSync(join(...path), 'utf8');

test('an overwrite keeps the mode of a file, of a folder and of its parts', () => {
  const folder = folderWith({ a: 'old', 'out/part-00000': 'old', 'out/part-00001': 'old' });
  for (const mode of ['600', '664', '440']) {
    chmodSync(join(folder, 'a'), mode);
    numbers.saveAsTextFile(join(folder, 'a'), ONE_FILE);
    assert.deepEqual([modeOf(folder, 'a'), textOf(folder, 'a')], [mode, '0\n1\n']);
  }
  chmodSync(join(folder, 'out'), 0o2750);
  chmodSync(join(folder, 'out/part-00001'), 0o640);
  numbers.saveAsTextFile(join(folder, 'out'), OVERWRITE);
  assert.deepEqual([modeOf(folder, 'out'), modeOf(folder, 'out/part-00000')], ['2750', '640']);
});

test('an overwrite keeps an access control list', { skip: process.platform !== 'linux' }, () => {
  const name = 'system.posix_acl_access';
  // The owner may read and write, user 1234 may read, and the group may do nothing, although the mode says 640.
  const acl = Buffer.from(
    '0200000001000600ffffffff02000400d204000004000000ffffffff10000400ffffffff20000000ffffffff',
    'hex',
  );
  const folder = folderWith({
    a: 'old',
    'out/part-00000': 'old',
    'mixed/part-00000': 'old',
    'mixed/part-00001': 'old',
  });
  const aclOf = path => getAttributeSync(join(folder, path), name);
  for (const path of ['a', 'out/part-00000', 'mixed/part-00001']) setAttributeSync(join(folder, path), name, acl);
  numbers.saveAsTextFile(join(folder, 'a'), ONE_FILE);
  for (const path of ['out', 'mixed']) numbers.saveAsTextFile(join(folder, path), OVERWRITE);
  assert.deepEqual([aclOf('a'), aclOf('out/part-00000'), modeOf(folder, 'a')], [acl, acl, '640']);
  assert.deepEqual([aclOf('mixed/part-00000'), modeOf(folder, 'mixed/part-00000')], [null, '600']);
});

test('a private output stays private when a file replaces a folder, or a folder a file', () => {
  const out = join(folderWith({ 'out/part-00000': 'old' }), 'out');
  chmodSync(out, 0o700);
  numbers.saveAsTextFile(out, ONE_FILE);
  assert.equal(modeOf(out), '600');
  numbers.saveAsTextFile(out, OVERWRITE);
  assert.deepEqual([modeOf(out), modeOf(out, 'part-00000')], ['700', '600']);
});

test('private data is not readable while it is being written', () => {
  const folder = folderWith({ a: 'old' });
  chmodSync(join(folder, 'a'), 0o640);
  const stagingMode = () => {
    const { readdirSync, statSync } = process.getBuiltinModule('fs');
    const staging = readdirSync(folder).find(name => name.startsWith('._temporary'));
    return (statSync(`${folder}/${staging}`).mode & 0o777).toString(8);
  };
  numbers.map(stagingMode).saveAsTextFile(join(folder, 'a'), ONE_FILE);
  assert.equal(textOf(folder, 'a'), '700\n700\n');
});

test('an overwrite keeps the owner and the group', AS_ROOT, () => {
  const folder = folderWith({ a: 'old', 'out/part-00000': 'old' });
  const paths = ['a', 'out', 'out/part-00000'].map(name => join(folder, name));
  for (const path of paths) chownSync(path, 1234, 5678);
  numbers.saveAsTextFile(paths[0], ONE_FILE);
  numbers.saveAsTextFile(paths[1], OVERWRITE);
  for (const path of paths) assert.deepEqual([statSync(path).uid, statSync(path).gid], [1234, 5678]);
});

test("another user's file needs the right to write it, and a new group gains nothing", AS_ROOT, () => {
  const folder = folderWith({ theirs: 'old', mine: 'old' });
  chmodSync(folder, 0o777);
  chownSync(join(folder, 'mine'), 1234, 5678);
  chmodSync(join(folder, 'mine'), 0o640);
  process.seteuid(1234);
  try {
    assert.throws(() => commit(join(folder, 'theirs'), 'new', ONE_FILE), /Cannot write .*theirs: permission denied/);
    const { warnings } = withWarnings(() => commit(join(folder, 'mine'), 'new', ONE_FILE));
    assert.match(warnings[0], /mine now has a different owner or group/);
  } finally {
    process.seteuid(0);
  }
  assert.deepEqual([textOf(folder, 'theirs'), textOf(folder, 'mine'), modeOf(folder, 'mine')], ['old', 'new', '600']);
});

test('a save writes through a symbolic link, and refuses a file with other hard links', () => {
  const folder = folderWith({ 'real/a': 'old', 'real/out/part-00000': 'old' });
  const links = { toFile: 'real/a', toLink: 'toFile', toFolder: 'real/out/', toNothing: 'real/new', circle: 'circle' };
  for (const [name, destination] of Object.entries(links)) symlinkSync(destination, join(folder, name));
  numbers.saveAsTextFile(join(folder, 'toLink'), ONE_FILE);
  numbers.saveAsTextFile(join(folder, 'toFolder'), OVERWRITE);
  numbers.saveAsTextFile(join(folder, 'toNothing'), ONE_FILE);
  assert.throws(() => numbers.saveAsTextFile(join(folder, 'circle'), ONE_FILE), /go round in a circle/);
  for (const name of ['a', 'out/part-00000', 'new']) assert.equal(textOf(folder, 'real', name), '0\n1\n');
  for (const name in links) assert.ok(lstatSync(join(folder, name)).isSymbolicLink(), name);

  linkSync(join(folder, 'real/a'), join(folder, 'hard'));
  assert.throws(() => numbers.saveAsTextFile(join(folder, 'hard'), ONE_FILE), /it has other hard links/);
});

test('what a file manager left in an output does not stop an overwrite', () => {
  const left = ['part-00000', '.DS_Store', '._.DS_Store', '._part-00000', 'Thumbs.db', 'desktop.ini'];
  const out = folderWith(Object.fromEntries(left.map(name => [name, 'x'])));
  numbers.saveAsTextFile(out, OVERWRITE);
  assert.deepEqual(readdirSync(out), ['_SUCCESS', 'part-00000']);
  writeFileSync(join(out, '.env'), 'mine');
  assert.throws(() => numbers.saveAsTextFile(out, OVERWRITE), /it holds \.env/);
});

/** Saves `text` with a committer, in this process. */
function commit(path, text, { mode, singleFile }) {
  const target = `file:${path}`;
  const committer = committerFor({ target, staging: newStaging(target), overwrite: mode === 'overwrite', conf: {} });
  const write = sink => {
    sink.write(Buffer.from(text));
    sink.close();
  };
  committer.setupJob();
  try {
    if (singleFile) return committer.commitFile(write);
    const { sink, receipt } = committer.createPart('part-00000', 'attempt');
    write(sink);
    committer.commitJob([receipt]);
  } finally {
    committer.cleanUp();
  }
}

/** Runs `body`, and lets `rival` run just before the system call that would put something at `path`. */
function raceAt(path, rival, body) {
  const real = { renameSync: fs.renameSync, linkSync: fs.linkSync };
  let hasRaced = false;
  for (const [name, call] of Object.entries(real)) {
    fs[name] = (from, to) => {
      if (to === path && !hasRaced) {
        hasRaced = true;
        rival();
      }
      call(from, to);
    };
  }
  syncBuiltinESMExports();
  try {
    body();
  } finally {
    Object.assign(fs, real);
    syncBuiltinESMExports();
    assert.ok(hasRaced);
  }
}

test('of two saves that race for a new path one fails, and with overwrite the last one stays', () => {
  for (const singleFile of [true, false]) {
    for (const rivalIsFile of [true, false]) {
      const out = join(folderWith(), 'out');
      const race = mode =>
        raceAt(
          out,
          () => commit(out, 'rival', { mode, singleFile: rivalIsFile }),
          () => commit(out, 'ours', { mode, singleFile }),
        );
      assert.throws(() => race('error'), { code: 'PATH_EXISTS' });
      assert.deepEqual(sc.textFile(out).collect(), ['rival']);
      chmodSync(out, 0o700);
      race('overwrite');
      assert.deepEqual(sc.textFile(out).collect(), ['ours']);
      assert.match(modeOf(out), /^[67]00$/);
      assert.deepEqual(readdirSync(join(out, '..')), ['out']);
    }
  }
});

const shell = (script, code, cwd, wrapper = []) => {
  const [command, ...args] = [
    ...wrapper,
    'bash',
    '-o',
    'pipefail',
    '-c',
    script,
    'bash',
    ...TSSHELL,
    '--master',
    'local[1]',
    '-e',
    code,
  ];
  return spawnSync(command, args, { cwd, encoding: 'utf8', env: PLAIN_ENV });
};

test('a save is finished although nobody reads what its tasks print', () => {
  const cwd = folderWith();
  const code = 'sc.range(0, 3000, 1, 1).map(n => (console.log("x".repeat(99)), n)).saveAsTextFile("out")';
  const { status, stderr } = shell('"$@" | head -1', code, cwd);
  assert.deepEqual([status, stderr, sc.textFile(join(cwd, 'out')).count()], [0, '', 3000]);
});

const OWN_MOUNTS = { skip: spawnSync('unshare', ['-m', 'true']).status !== 0 && 'needs a mount namespace' };

test('a full disk leaves the old trace whole, and a read-only disk is called that', OWN_MOUNTS, () => {
  const script = `mount -t tmpfs -o size=16k none full && mount -t tmpfs -o ro none fixed &&
    echo old > full/a.html && "$@" && cat full/a.html && ls -A full`;
  const code = `const rdd = sc.range(3);
    const saves = [() => rdd.trace().save('full/a.html'), () => rdd.saveAsTextFile('fixed/a'), () => rdd.saveAsTextFile('fixed/a/b/c')];
    for (const save of saves) try { save() } catch (error) { console.log(error.message) }`;
  const { stdout } = shell(script, code, folderWith({ 'full/a': '', 'fixed/a': '' }), ['unshare', '-m']);
  assert.deepEqual(stdout.split('\n'), [
    'The trace was not saved. Cannot write full/a.html: the disk is full.',
    'Cannot write fixed/a: the file system is read-only.',
    'Cannot create the directory fixed/a/b: the file system is read-only.',
    'old',
    'a.html',
    '',
  ]);
});

test('an overwrite keeps extended attributes, and refuses parts whose security labels differ', t => {
  const folder = folderWith({ a: 'old', 'out/part-00000': 'old', 'out/part-00001': 'old' });
  const [file, out, first, second] = ['a', 'out', 'out/part-00000', 'out/part-00001'].map(name => join(folder, name));
  const set = (name, value, paths) => paths.map(path => setAttributeSync(path, name, value));
  try {
    set('user.team', 'sales', [file, out, first, second]);
    set('security.SMACK64', 'secret', [file, first]);
  } catch {
    return t.skip('needs extended attributes, and the right to set a label');
  }
  assert.throws(() => numbers.saveAsTextFile(out, OVERWRITE), /its parts differ in the label security\.SMACK64/);
  set('security.SMACK64', 'secret', [second]);
  numbers.saveAsTextFile(file, ONE_FILE);
  numbers.saveAsTextFile(out, OVERWRITE);
  for (const path of [file, out, first]) assert.equal(String(getAttributeSync(path, 'user.team')), 'sales');
  for (const path of [file, first])
    assert.deepEqual([textOf(path), String(getAttributeSync(path, 'security.SMACK64'))], ['0\n1\n', 'secret']);
});
