// What `explain()` says of stages and RDDs. An `rdd` is a label such as `ShuffledRDD[4]`.

import { messages } from '../../core/support/language.ts';
import { formatCount, plural, times } from '../../core/support/quantities.ts';

export const EXPLAIN = messages(
  () => ({
    title: (rdd: string, callSite: string, partitions: number, stages: number) =>
      `${rdd} at ${callSite}: ${plural(partitions, 'partition')}, ${plural(stages, 'stage')}`,
    moreInputs: (count: number) => `⋮ ${plural(count, 'more input')}`,
    skippedStages: (count: number) => `⋮ ${plural(count, 'skipped stage')}`,
    moreStages: (count: number) => `⋮ ${plural(count, 'more stage')}`,
    moreTips: (count: number) => `⋮ ${plural(count, 'more tip')}`,
    more: (count: number) => `⋮ ${formatCount(count)} more`,
    rowsShown: (shown: number, all: number) => `${shown} of ${formatCount(all)} rows are shown.`,

    seeFull: 'explain({ full: true }) shows the arithmetic, the splits and every RDD.',
    stage: (id: number, tasks: number, written: number) =>
      `Stage ${id}: ${plural(tasks, 'task')}${written > 0 ? ` (the output of ${formatCount(written)} more is still there)` : ''}`,
    endsFor: (stage: string, callSite: string) => `${stage}, then a shuffle for ${callSite}`,
    skippedForCache: (id: number) => `Stage ${id}: skipped, since a later RDD is fully cached`,
    skippedForShuffle: (id: number) => `Stage ${id}: skipped, since an earlier job's shuffle output is still there`,
    columns: {
      madeBy: 'Made by',
      parts: 'Parts',
      parents: 'Parents',
      reads: 'Reads these partitions',
      partition: 'Partition',
      inMemory: 'In memory',
      executor: 'Executor',
      onDisk: 'On disk',
    },
    dependency: { oneToOne: '1:1', narrow: 'narrow', shuffle: 'shuffle' },
    spared: (ids: string) => `No task computes [${ids}], since a later RDD is fully cached.`,
    partitioner: (name: string, ids: string) => `${name} partitions the keys of [${ids}].`,
    bucketOf: (bucket: number, rdd: string, partitions: string) => `bucket ${bucket} of ${rdd} ${partitions}`,
    checkpointed: (rdd: string, path: string | undefined) =>
      `${rdd} is checkpointed in ${path ?? "the executors' cache"}, where its lineage now begins.`,
    notYetCached: (rdd: string, level: string) =>
      `${rdd} is cached (${level}): nothing is stored until a job computes it.`,
    cached: (rdd: string, level: string, stored: number, all: number) =>
      `${rdd} is cached (${level}): ${formatCount(stored)} of ${plural(all, 'partition')} stored.`,
    neighbours:
      'coalesce merges neighbouring partitions, in order. Spark may group them differently when it knows their hosts, as it does after a cache or a shuffle.',
    finalStage: 'This is the final stage: its tasks hand their results to the action.',
    cut: (callSite: string, isKeyed: boolean, buckets: number, shuffleId: number, rdd: string) =>
      `The stage is cut here because ${callSite} ` +
      (isKeyed
        ? 'groups records by key, and a key can be in any input partition.'
        : 'spreads the records of every partition over all the new ones.') +
      ` Each task writes ${plural(buckets, 'bucket')} of shuffle ${shuffleId} for ${rdd}.`,

    advice: 'Advice',
    repeatedNow: (rdd: string, callSite: string, count: number) =>
      `${rdd}, from ${callSite}, is computed ${times(count)} in this job. Call cache() on it to compute it once.`,
    repeatedBefore: (rdd: string, callSite: string, count: number) =>
      `${rdd}, from ${callSite}, has been computed ${times(count)} so far. Call cache() on it to compute it once.`,
  }),
  () => ({
    title: (rdd, callSite, partitions, stages) =>
      `${rdd}（${callSite}）：${formatCount(partitions)} 个分区，${formatCount(stages)} 个阶段`,
    moreInputs: count => `⋮ 还有 ${formatCount(count)} 个输入`,
    skippedStages: count => `⋮ 跳过 ${formatCount(count)} 个阶段`,
    moreStages: count => `⋮ 还有 ${formatCount(count)} 个阶段`,
    moreTips: count => `⋮ 还有 ${formatCount(count)} 条建议`,
    more: count => `⋮ 还有 ${formatCount(count)} 项`,
    rowsShown: (shown, all) => `共 ${formatCount(all)} 行，显示了 ${shown} 行。`,

    seeFull: 'explain({ full: true }) 会显示计算过程、各切片和每个 RDD。',
    stage: (id, tasks, written) =>
      `阶段 ${id}：${formatCount(tasks)} 个任务${written > 0 ? `（另有 ${formatCount(written)} 个任务的输出还在）` : ''}`,
    endsFor: (stage, callSite) => `${stage}，之后为 ${callSite} 做 shuffle`,
    skippedForCache: id => `阶段 ${id}：跳过，因为它下游的一个 RDD 已全部缓存`,
    skippedForShuffle: id => `阶段 ${id}：跳过，因为先前作业的 shuffle 输出还在`,
    columns: {
      madeBy: '来自',
      parts: '分区数',
      parents: '父 RDD',
      reads: '读取的分区',
      partition: '分区',
      inMemory: '内存中',
      executor: 'executor',
      onDisk: '磁盘上',
    },
    dependency: { oneToOne: '1:1', narrow: '窄依赖', shuffle: 'shuffle' },
    spared: ids => `没有任务会计算 [${ids}]，因为其下游的一个 RDD 已全部缓存。`,
    partitioner: (name, ids) => `[${ids}] 的键由 ${name} 分配到各分区。`,
    bucketOf: (bucket, rdd, partitions) => `${rdd} ${partitions} 的桶 ${bucket}`,
    checkpointed: (rdd, path) => `${rdd} 的检查点在 ${path ?? 'executor 的缓存'}，它的血缘现在从那里开始。`,
    notYetCached: (rdd, level) => `${rdd} 已标记缓存（${level}）：在作业算出它之前，什么也没有存。`,
    cached: (rdd, level, stored, all) =>
      `${rdd} 已标记缓存（${level}）：${formatCount(all)} 个分区中存了 ${formatCount(stored)} 个。`,
    neighbours:
      'coalesce 按顺序合并相邻的分区。Spark 知道分区所在的主机时（如已缓存或 shuffle 已完成），可能打乱它们。',
    finalStage: '这是最后一个阶段：它的任务把结果交给行动操作。',
    cut: (callSite, isKeyed, buckets, shuffleId, rdd) =>
      `阶段在这里切开，因为 ${callSite} ` +
      (isKeyed ? '按键重新分配记录，而任何分区都可能含有任何键。' : '把每个分区的记录分发给所有新分区。') +
      `每个任务为 ${rdd} 写出 shuffle ${shuffleId} 的 ${formatCount(buckets)} 个桶。`,

    advice: '建议',
    repeatedNow: (rdd, callSite, count) =>
      `${rdd}（${callSite}）在这个作业里要计算 ${formatCount(count)} 次。对它调用 cache()，就只需计算一次。`,
    repeatedBefore: (rdd, callSite, count) =>
      `${rdd}（${callSite}）至今已计算了 ${formatCount(count)} 次。对它调用 cache()，就只需计算一次。`,
  }),
);
