// Advice on slow jobs. Each piece gives its evidence, the cause, and the change to make.
import { messages } from '../../core/support/language.ts';
import { formatBytes, formatCount, formatTime, plural } from '../../core/support/quantities.ts';

export const ADVICE = messages(
  () => ({
    title: 'Advice',
    setPartitions: (call: string, count: number) => `Pass ${count} as the number of partitions to ${call}.`,
    setPartitioner: (call: string, count: number) =>
      `Use ${count} partitions in ${call}. If you pass it a partitioner, change that partitioner's number, because a plain number would place the keys by their hash.`,
    setSqlPartitions: (count: number) => `Set spark.sql.shuffle.partitions=${count}.`,
    setAdaptivePartitions: (count: number) =>
      `Set spark.sql.shuffle.partitions=${count} and spark.sql.adaptive.coalescePartitions.enabled=false.`,
    setScanPartitions: (count: number) =>
      `Set spark.sql.files.maxPartitionBytes so that the input has about ${count} partitions.`,
    repartitionInput: (count: number) => `The input cannot be split, so call repartition(${count}) on it.`,
    repartitionIfUnsplit: (count: number) => `If its files cannot be split, call repartition(${count}) on it instead.`,
    repartitionCache: (call: string, count: number) =>
      `Call repartition(${count}) on the RDD of ${call} before you cache it.`,

    unsplittable: (stage: number, path: string, bytes: number, time: number) =>
      `Stage ${stage} waited ${formatTime(time)} for one task to read ${formatBytes(bytes)}, while other cores were idle. ${path} cannot be split. Store it uncompressed or as several files. If your functions are the slow part, call repartition(n) before them.`,
    smallFiles: (stage: number, tasks: number, bytes: number, count: number) =>
      `Stage ${stage} ran ${plural(tasks, 'task')} that read ${formatBytes(bytes)} each on average. Every small file gets a task, which takes longer to start than to run. Call coalesce(${count}) on the input, so that a task reads many files.`,
    manyPartitions: (stage: number, tasks: number, time: number, remedy: string) =>
      `Stage ${stage} ran ${plural(tasks, 'task')}, and the median task took ${formatTime(time)}. Tasks this short take longer to start than to run. ${remedy}`,
    fewPartitions: (stage: number, tasks: number, cores: number, time: number, remedy: string) =>
      `Stage ${stage} ran ${plural(tasks, 'task')} for ${formatTime(time)} on ${cores} cores. A task uses one core, so the others were idle. ${remedy}`,

    skew: (stage: number, task: number, most: number, median: number, time: number) =>
      `In stage ${stage}, task ${task} took ${formatTime(time)} for ${plural(most, 'record')} from the shuffle, and the median task read ${formatCount(median)}.`,
    skewUnfinished: (stage: number, task: number, most: number, median: number) =>
      `In stage ${stage}, task ${task} has not finished. Its heavy keys have about ${plural(most, 'record')}, and the median task read ${formatCount(median)}.`,
    skewCause: {
      keys: (key: string) => `All the records of a key go to one task, and this task has the heavy key ${key}.`,
      pairs: (key: string) =>
        `The key ${key} is frequent on both sides of the join, and one task makes all of its pairs.`,
      partitioner: () => 'No single key is the cause. The partitioner sends too many keys to this task.',
      unrecorded: () => 'The keys were not recorded. The usual cause is a heavy key, whose records all go to one task.',
    },
    againstSkew: {
      partitioner: 'Use another number of partitions, such as a prime, or another partitioner.',
      customPartitioner:
        'If your partitioner reads only a part of each key, such as the user of [user, time], one value of that part may be heavy. More partitions will not help then, so split that value or filter it out.',
      group:
        'If the groups are only counted or reduced, use reduceByKey or aggregateByKey, which combine the records of a key before the shuffle. Otherwise split the heavy key, or filter it out.',
      outerJoin:
        'Use a broadcast for the heavy keys only, and join the rest as usual. Do not broadcast a whole side whose unmatched pairs the join keeps, because they would be lost.',
      join: 'Broadcast the smaller side, and look keys up in a map. If both are large, use a broadcast for the heavy keys only, and join the rest as usual.',
      sql: 'Set spark.sql.adaptive.enabled=true and spark.sql.adaptive.skewJoin.enabled=true, or add a random salt to the key.',
      other:
        'Use a key with more distinct values, such as [key, salt], or repartition(n) if the keys need not stay together.',
    },
    spill: (stage: number, tasks: number, bytes: number, remedy: string) =>
      `In stage ${stage}, ${plural(tasks, 'task')} spilled ${formatBytes(bytes)} to disk and read it back, because the records did not fit in memory. ${remedy} Or raise spark.executor.memory.`,
    tinyMemory: (bytes: number) =>
      `Tasks spilled to disk because an executor has only ${formatBytes(bytes)} for aggregations, sorts and the cache, and its own code and data count against that. Even a small task may spill, so more partitions will help little. Raise spark.executor.memory or spark.memory.fraction.`,
    curingSkew: 'Remove the skew first.',
    groupIsReduced: (records: number, group: string, next: string) =>
      `${group} shuffled ${plural(records, 'record')}, and ${next} only counts or reduces each group. Replace the two with reduceByKey or aggregateByKey, which shuffle one record for each key and task.`,
    groupMayBeReduced: (records: number, group: string, next: string) =>
      `${group} shuffled ${plural(records, 'record')} for ${next}. If that only counts or reduces each group, replace the two with reduceByKey or aggregateByKey, which shuffle one record for each key and task.`,
    broadcastJoin: (join: string, many: number, few: number, bytes: number) =>
      `${join} shuffled ${plural(many, 'record')} to join them with ${formatCount(few)} (${formatBytes(bytes)}). Send the small side to every task, and the large side is not shuffled: const table = sc.broadcast(small.groupByKey().collectAsMap()), then look up each key in a flatMap.`,
    keepUnmatched: 'This is an outer join, so pair a record with null if its key is not in the table.',

    computedTwice: (call: string, first: number, second: number, time: number) =>
      `Stages ${first} and ${second} both computed the RDD of ${call}, which costs about ${formatTime(time)} of task time. An RDD is computed again for each use unless it is cached. Call cache() on it before the first action.`,
    mayBeCostlyTwice: (call: string, first: number, second: number, time: number) =>
      `Stages ${first} and ${second} both computed the RDD of ${call}, which costs up to ${formatTime(time)} of task time. An RDD is computed again for each use unless it is cached. If the slow step is that one or an earlier one, call cache() on it before the first action.`,
    evictedCache: (stage: number, call: string, again: number, all: number, time: number) =>
      `Stage ${stage} spent ${formatTime(time)} on ${formatCount(again)} of the ${plural(all, 'partition')} of the cached RDD of ${call}. They had been computed before, and there was no room to keep them. Use persist(StorageLevel.MEMORY_AND_DISK), or raise spark.executor.memory.`,
  }),
  () => ({
    title: '建议',
    setPartitions: (call, count) => `请把 ${call} 的分区数设为 ${count}。`,
    setPartitioner: (call, count) =>
      `请让 ${call} 使用 ${count} 个分区。如果传给它的是分区器，请修改这个分区器的分区数，因为只传数字会按哈希值放置键。`,
    setSqlPartitions: count => `请设置 spark.sql.shuffle.partitions=${count}。`,
    setAdaptivePartitions: count =>
      `请设置 spark.sql.shuffle.partitions=${count} 和 spark.sql.adaptive.coalescePartitions.enabled=false。`,
    setScanPartitions: count => `请调整 spark.sql.files.maxPartitionBytes，让输入大约有 ${count} 个分区。`,
    repartitionInput: count => `输入无法切分，请对它调用 repartition(${count})。`,
    repartitionIfUnsplit: count => `如果它的文件无法切分，请改为对它调用 repartition(${count})。`,
    repartitionCache: (call, count) => `请在缓存 ${call} 的 RDD 之前，对它调用 repartition(${count})。`,

    unsplittable: (stage, path, bytes, time) =>
      `阶段 ${stage} 等一个任务读 ${formatBytes(bytes)} 等了 ${formatTime(time)}，其他核都闲着。${path} 无法切分。请改存为不压缩的文件或多个文件；如果慢在你的函数，请在它们之前调用 repartition(n)。`,
    smallFiles: (stage, tasks, bytes, count) =>
      `阶段 ${stage} 运行了 ${formatCount(tasks)} 个任务，平均每个只读 ${formatBytes(bytes)}。每个小文件都占一个任务，而启动任务比运行它还费时。请对输入调用 coalesce(${count})，让一个任务读多个文件。`,
    manyPartitions: (stage, tasks, time, remedy) =>
      `阶段 ${stage} 运行了 ${formatCount(tasks)} 个任务，用时的中位数只有 ${formatTime(time)}。这样的任务，启动比运行还费时。${remedy}`,
    fewPartitions: (stage, tasks, cores, time, remedy) =>
      `阶段 ${stage} 在 ${cores} 个核上只运行了 ${formatCount(tasks)} 个任务，用时 ${formatTime(time)}。一个任务只用一个核，其他核都闲着。${remedy}`,

    skew: (stage, task, most, median, time) =>
      `阶段 ${stage} 的任务 ${task} 用 ${formatTime(time)} 处理了来自 shuffle 的 ${formatCount(most)} 条记录，而中位数是 ${formatCount(median)} 条。`,
    skewUnfinished: (stage, task, most, median) =>
      `阶段 ${stage} 的任务 ${task} 尚未完成。它的热点键约有 ${formatCount(most)} 条记录，而各任务的中位数是 ${formatCount(median)} 条。`,
    skewCause: {
      keys: key => `同一个键的记录都交给一个任务，而这个任务分到了热点键 ${key}。`,
      pairs: key => `键 ${key} 在 join 的两侧都很多，它的所有配对都由一个任务生成。`,
      partitioner: () => '原因不在某一个键：分区器把太多的键分给了这个任务。',
      unrecorded: () => '键没有记录。常见的原因是存在热点键，而它的记录都交给一个任务。',
    },
    againstSkew: {
      partitioner: '请换一个分区数，比如质数，或者换一个分区器。',
      customPartitioner:
        '如果你的分区器只看键的一部分，比如 [user, time] 中的 user，那么这一部分可能有热点值。这时增加分区没有用，请拆分这个值，或者把它过滤掉。',
      group:
        '如果只是对每组计数或归约，请改用 reduceByKey 或 aggregateByKey，它们在 shuffle 之前就合并同一个键的记录。否则请拆分热点键，或者把它过滤掉。',
      outerJoin:
        '请只对热点键使用广播，其余的键照常 join。如果 join 会保留某一侧没有匹配的记录，就不要广播这一整侧，否则这些记录会丢失。',
      join: '请广播较小的一侧，在 map 里按键查找。如果两侧都很大，就把热点键筛出来，只对它们这样做。',
      sql: '请设置 spark.sql.adaptive.enabled=true 和 spark.sql.adaptive.skewJoin.enabled=true，或者给键加上随机的盐值。',
      other: '请改用取值更多的键，比如 [key, salt]；如果同一个键的记录不必放在一起，可以用 repartition(n)。',
    },
    spill: (stage, tasks, bytes, remedy) =>
      `阶段 ${stage} 有 ${formatCount(tasks)} 个任务向磁盘溢写了 ${formatBytes(bytes)} 又读了回来，因为记录在内存里放不下。${remedy}也可以调大 spark.executor.memory。`,
    tinyMemory: bytes =>
      `任务向磁盘溢写，是因为每个 executor 只有 ${formatBytes(bytes)} 可用于聚合、排序和缓存，而它自己的代码和数据也算在其中。即使很小的任务也可能溢写，所以增加分区作用不大。请调大 spark.executor.memory 或 spark.memory.fraction。`,
    curingSkew: '请先消除倾斜。',
    groupIsReduced: (records, group, next) =>
      `${group} 让 ${formatCount(records)} 条记录经过了 shuffle，而 ${next} 只是对每组计数或归约。请把这两步换成 reduceByKey 或 aggregateByKey，这样每个任务对每个键只写一条记录。`,
    groupMayBeReduced: (records, group, next) =>
      `${group} 为 ${next} 让 ${formatCount(records)} 条记录经过了 shuffle。如果后者只是对每组计数或归约，请把这两步换成 reduceByKey 或 aggregateByKey，这样每个任务对每个键只写一条记录。`,
    broadcastJoin: (join, many, few, bytes) =>
      `${join} 让 ${formatCount(many)} 条记录经过 shuffle，而另一侧只有 ${formatCount(few)} 条（${formatBytes(bytes)}）。把小的一侧发给每个任务，大的一侧就不需要 shuffle：const table = sc.broadcast(small.groupByKey().collectAsMap())，再在 flatMap 里按键查找。`,
    keepUnmatched: '这是外连接，所以键不在表中的记录要与 null 配对。',

    computedTwice: (call, first, second, time) =>
      `阶段 ${first} 和 ${second} 都计算了 ${call} 的 RDD，每次大约要 ${formatTime(time)} 的任务时间。没有缓存的 RDD 每用一次就要重新计算。请在第一个行动操作之前对它调用 cache()。`,
    mayBeCostlyTwice: (call, first, second, time) =>
      `阶段 ${first} 和 ${second} 都计算了 ${call} 的 RDD，每次最多要 ${formatTime(time)} 的任务时间。没有缓存的 RDD 每用一次就要重新计算。如果慢的是这一步或它之前的步骤，请在第一个行动操作之前对它调用 cache()。`,
    evictedCache: (stage, call, again, all, time) =>
      `${call} 的 RDD 虽然缓存了，阶段 ${stage} 还是用 ${formatTime(time)} 重算了 ${formatCount(all)} 个分区中的 ${formatCount(again)} 个，因为内存里放不下。请改用 persist(StorageLevel.MEMORY_AND_DISK)，或者调大 spark.executor.memory。`,
  }),
);
