import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Configuration } from '../../src/core/support/configuration.ts';
import { fileSystemFor } from '../../src/io/file-systems.ts';
import { committerFor } from '../../src/io/output/committers.ts';
import { MultipartCommitter } from '../../src/io/output/multipart-committer.ts';
import { expectedTypesOf } from '../../src/rdd/lineage/element-types.ts';
import { typeName } from '../../src/schema/data-type.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { inStore, intercept, objects, openUploads, put, requests, reset } from './s3-store.ts';

const sc = testContext({ 'spark.hadoop.tsshell.http.retries': 1 }, 'local[1]');
const OVERWRITE = { mode: 'overwrite' };
const output = (word, count = 3) => ({
  'out/_SUCCESS': '',
  ...Object.fromEntries(Array.from({ length: count }, (_, i) => [`out/part-0000${i}`, `${word}${i}\n`])),
});
const save = (options = {}, path = 's3://b/out') =>
  sc.parallelize(['new0', 'new1', 'new2'], 3).saveAsTextFile(path, options);
const read = (path = 's3://b/out') => sc.textFile(path).collect();
const assertStore = expected => assert.deepEqual([objects(), openUploads()], [expected, 0]);

/** A save on another machine whose tasks have ended. */
function stagedSave(owner, word, { overwrite = false, count = 3 } = {}) {
  const committer = committerFor({
    target: 's3://b/out',
    staging: `s3://b/out/._temporary-${owner}-1-a`,
    overwrite,
    conf: {},
  });
  const parts = Array.from({ length: count }, (_, i) => {
    const { sink, receipt } = committer.createPart(`part-0000${i}`, `attempt_${i}`);
    sink.write(Buffer.from(`${word}${i}\n`));
    sink.close();
    return receipt;
  });
  return () => {
    try {
      committer.commitJob(parts);
    } finally {
      committer.cleanUp();
    }
  };
}

function cutOffCommit() {
  put(output('old', 4));
  const commit = stagedSave('elsewhere', 'cut', { overwrite: true });
  intercept(({ operation, key }, { fault }) =>
    operation === 'complete' && !key.endsWith('0') ? fault(400, 'ExpiredToken') : undefined,
  );
  assert.throws(commit, /ExpiredToken.*commit of s3:\/\/b\/out is unfinished/);
  intercept();
}

test('an overwrite replaces a folder or a file with either, and deletes nothing else', () => {
  const others = { 'out-2/part-00000': 'x', 'out.txt': 'y' };
  put({ ...others, ...output('old', 5) });
  save(OVERWRITE);
  assertStore({ ...others, ...output('new') });
  save({ ...OVERWRITE, singleFile: true });
  assertStore({ ...others, out: 'new0\nnew1\nnew2\n' });
  save(OVERWRITE);
  assertStore({ ...others, ...output('new') });
});

test("an overwrite is refused where other people's files share the name", () => {
  for (const old of [
    { out: '', 'out/a.csv': 'a' },
    { out: 'x', 'out/2024/b.csv': 'b' },
    { ...output('old'), 'out//c': 'c' },
  ]) {
    reset();
    put(old);
    for (const singleFile of [false, true])
      assert.throws(() => save({ ...OVERWRITE, singleFile }), { code: 'PATH_EXISTS' });
    assertStore(old);
  }
});

test('a commit that was cut off is not read, and a save from another machine finishes it', () => {
  cutOffCommit();
  for (const path of ['s3://b/out', 's3://b/out/part-*', 's3://b/out/*', 's3://b/o*', 's3://b/out/part-00001']) {
    assert.throws(() => read(path), /s3:\/\/b\/out: a save has written only some of its parts/, path);
  }
  assert.throws(() => sc.textFile('s3://b/', { recursive: true }).count(), /only some of its parts/);
  assert.throws(() => save(), { code: 'PATH_EXISTS' });
  assertStore(output('cut'));
});

test('a folder that was half deleted to make way for a single file is not read', () => {
  put(output('old'));
  intercept(({ operation, key }, { fault }) =>
    operation === 'deleteMany' || key === 'out/part-00001' ? fault(403, 'AccessDenied') : undefined,
  );
  assert.throws(() => save({ ...OVERWRITE, singleFile: true }), /Cannot delete/);
  assert.throws(() => read(), /only some of its parts/);
});

test('a commit whose uploads have expired stays unreadable until it is overwritten', () => {
  cutOffCommit();
  inStore(store => store.uploads.clear());
  assert.throws(() => save(), { code: 'PATH_EXISTS' });
  assert.throws(() => read(), /only some of its parts/);
  save(OVERWRITE);
  assertStore(output('new'));
});

test('a commit that the first release left unfinished is finished', () => {
  const staging = '._temporary-0123456789ab-7-x';
  const part = (i, tag) => ({
    path: `s3://b/out/part-0000${i}`,
    id: `id${i}`,
    note: `s3://b/${staging}/attempt_${i}.pending`,
    blocks: [tag],
    length: 5,
  });
  put({ ...output('old'), 'out/part-00000': 'cut0\n' });
  const done = inStore(store => {
    store.objects.delete('out/_SUCCESS');
    store.uploads.set('id1', [Buffer.from('cut1\n')]);
    return store.objects.get('out/part-00000').headers.etag;
  });
  const plan = { target: 's3://b/out', parts: [part(0, done), part(1, '"1"')], obsolete: ['s3://b/out/part-00002'] };
  put({ [`${staging}/commit.plan`]: JSON.stringify([1, plan]) });
  assert.throws(() => save(), { code: 'PATH_EXISTS' });
  assertStore(output('cut', 2));
});

test("another machine's staged work is no output, and is removed only after a week", () => {
  stagedSave('elsewhere', 'slow');
  assert.throws(() => read(), { code: 'PATH_NOT_FOUND' });
  save();
  assert.deepEqual([read(), openUploads()], [['new0', 'new1', 'new2'], 3]);
  inStore(store => [...store.objects.values()].map(({ modified }) => modified.setDate(modified.getDate() - 8)));
  save(OVERWRITE);
  assertStore(output('new'));
});

test('a lost upload fails the save although the old part is as long, and the old output stays', () => {
  put(output('old'));
  intercept(({ operation }, { fault }) => (operation === 'complete' ? fault(404, 'NoSuchUpload') : undefined));
  assert.throws(() => save(OVERWRITE), /NoSuchUpload/);
  assertStore(output('old'));
});

test('a Complete is repeated if its answer is cut short or is an error, whether or not it took effect', () => {
  intercept((request, { notes, serve, fault }) => {
    if (request.operation !== 'complete' || notes[request.key]) return undefined;
    notes[request.key] = true;
    if (request.key.endsWith('0')) serve(request);
    return request.key.endsWith('2') ? fault(200, 'InternalError') : { body: '<?xml version="1.0"?>\n <CompleteMul' };
  });
  save();
  assertStore(output('new'));
});

test('a save that has failed is not committed by its clean-up', () => {
  put(output('old'));
  intercept(({ operation }, { notes }) => (operation === 'complete' && ++notes.count <= 2 ? { body: ' ' } : undefined));
  assert.throws(() => save(OVERWRITE), /not complete XML, in 2 tries/);
  assertStore(output('old'));
});

test('of two saves without overwrite, one fails and leaves nothing', () => {
  const [first, second] = [stagedSave('a', 'one', { count: 2 }), stagedSave('b', 'two')];
  first();
  assert.throws(second, { code: 'PATH_EXISTS' });
  assertStore(output('one', 2));

  for (const [singleFile, key] of [
    [true, 'out'],
    [false, 'out/part-00000'],
  ]) {
    reset();
    intercept((request, store) => {
      if (request.operation === 'complete' && !request.key.includes('attempt')) store.put(request.key, 'rival');
    });
    assert.throws(() => save({ singleFile }), { code: 'PATH_EXISTS' });
    assertStore({ [key]: 'rival' });
  }
});

test('a save gives way to one that is committing', () => {
  const commit = stagedSave('b', 'two', { overwrite: true });
  put({ 'out/_committing-a-1-a': '' });
  assert.throws(commit, /Another save is committing/);
  assertStore({ 'out/_committing-a-1-a': '' });
});

test('of two saves of one new file only one succeeds, even without conditional writes', () => {
  const saveFile = (owner, uploaderOf) => {
    const job = { target: 's3://b/out', staging: `s3://b/._temporary-${owner}-1-a`, overwrite: false, conf: {} };
    const fs = fileSystemFor(job.target, new Configuration());
    const committer = new MultipartCommitter(job, fs, uploaderOf(fs.multipartUploader(job.target)));
    try {
      committer.commitFile(file => [file.write(Buffer.from(owner)), file.close()]);
    } finally {
      committer.cleanUp();
    }
  };
  // As Hadoop's connector does, it replaces whatever is there.
  const unconditional = beforeCompleting => uploader =>
    Object.assign(Object.create(uploader), {
      complete(uploads, _overwrite, isStored) {
        beforeCompleting();
        uploader.complete(uploads, true, isStored);
      },
    });
  const rival = () => saveFile('b', unconditional(Object));
  saveFile(
    'a',
    unconditional(() => assert.throws(rival, /Another save is committing/)),
  );
  assertStore({ out: 'a' });
});

test('a column keeps its type if only one of many Parquet files has it', () => {
  const schema = { n: 'bigint', price: 'decimal(10,2)', day: 'day' };
  const saveRow = (row, key, options) =>
    sc.parallelize([row], 1).saveAsParquetFile(`s3://b/in/${key}`, { singleFile: true, ...options });
  saveRow({ a: 'x' }, '10');
  saveRow({ a: 'x', n: 1, price: 1.5, day: new Date(0) }, '18', { schema });
  inStore(store => {
    for (let key = 11; key < 27; key++) if (key !== 18) store.put(`in/${key}`, store.objects.get('in/10').body);
  });
  const { fields } = expectedTypesOf(sc.parquetFile('s3://b/in')).row;
  assert.deepEqual(
    fields.map(([, type]) => typeName(type)),
    ['string', 'int64', 'decimal(10,2)', 'day'],
  );
});

test('parts are completed together', () => {
  const commit = stagedSave('a', 'x', { count: 9 });
  // The store answers none of the last eight until it has them all.
  intercept(({ operation, key }, { notes }) => {
    if (operation !== 'complete' || key.endsWith('0')) return undefined;
    notes.all ??= new Promise(resolve => Object.assign(notes, { resolve }));
    if (++notes.count === 8) notes.resolve();
    return notes.all;
  });
  commit();
  assert.equal(requests(/complete/).length, 9);
  assertStore(output('x', 9));
});

test('a store may lack DeleteObjects and conditional writes', () => {
  intercept(({ operation, headers }, { fault }) =>
    operation === 'deleteMany' || headers['if-none-match'] ? fault(501, 'NotImplemented') : undefined,
  );
  save();
  put(output('old', 6));
  save(OVERWRITE);
  assertStore(output('new'));
});

test('a user who may only use out/* can save to out', () => {
  intercept(({ key, query }, { fault }) =>
    (query.prefix ?? key).startsWith('out/') ? undefined : fault(403, 'AccessDenied'),
  );
  const { warnings } = withWarnings(() => [save(), save(OVERWRITE)]);
  assert.deepEqual([read(), warnings], [['new0', 'new1', 'new2'], []]);
  assertStore(output('new'));
});

test('a user who may not delete can save, and the output is read', () => {
  intercept(({ operation }, { fault }) => (operation.startsWith('delete') ? fault(403, 'AccessDenied') : undefined));
  assert.match(withWarnings(() => save()).warnings.join(), /Cannot delete/);
  assert.deepEqual(read(), ['new0', 'new1', 'new2']);
});

test('parts whose columns differ are rewritten from a copy, and no row is computed again', () => {
  for (const [write, read] of [
    ['saveAsCsvFile', 'csvFile'],
    ['saveAsParquetFile', 'parquetFile'],
  ]) {
    const calls = sc.longAccumulator();
    const rows = sc.parallelize([{ a: 'x' }, { b: 'y' }], 2).filter(() => calls.add(1) ?? true);
    rows[write](`s3://b/${read}`);
    assert.equal(calls.value, 2);
    const saved = sc[read](`s3://b/${read}`).map(({ a, b }) => [a || null, b || null]);
    assert.deepEqual(saved.collect(), [
      ['x', null],
      [null, 'y'],
    ]);
  }
  assert.deepEqual([Object.keys(objects()).length, openUploads()], [6, 0]);
});
