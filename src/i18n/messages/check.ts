// What `rdd.check()` says.
import { messages } from '../../core/support/language.ts';

const en = () => ({
  stable: (counts: readonly number[]) =>
    `Stable. The answer is the same when it is run again, with ${counts.slice(0, -1).join(', ')} and ${counts.at(-1)} partitions, and when the tasks' results arrive in another order. Rounding and the order within an array are not compared. Other data may still reveal a problem.`,
  unvaried: (step: string) =>
    `The steps before ${step} were not repartitioned. Call check() on its parents to test them.`,
  checkpointed: (step: string) =>
    `The steps up to ${step} were not tested, because a checkpoint has replaced them. Call check() before it is written.`,
  unstable: 'Not stable: the same data can give another answer.',
  findings: {
    associativity: (step: string) =>
      `The function of ${step} is not associative. Each partition merges its own values first, so the answer depends on where the partitions are cut.`,
    commutativity: (step: string) =>
      `The function of ${step} is not commutative. Spark merges the tasks' results in the order in which they arrive.`,
    zero: (step: string) =>
      `The zero value of ${step} is not neutral. It is used once in each partition, so the answer depends on the number of partitions.`,
    combiners: (step: string) =>
      `The two functions of ${step} disagree. Two values must give the same result whether they are in one partition or in two.`,
    reuse: (step: string) =>
      `${step} returns the same object many times, and changes it in between. In Spark, a cache, a sort or collect would see only its last state. Make a new object each time.`,
    chance: (step: string) =>
      `${step} gives different results each time it runs. A task that is run again, or a second action, will not see the same data. Derive the value from the element, or save the result.`,
    order: (step: string) =>
      `${step} depends on the order in which its elements arrive, and Spark guarantees no order after a shuffle. Sort them first.`,
    partitioning: (step: string) =>
      `${step} depends on how the elements are divided into partitions, which changes with the cores and the size of the input.`,
  },
  tiesInSort: (step: string, sort: string, key: string) =>
    `${step} depends on the order of ties. ${sort} has several elements with the key ${key}, and Spark guarantees no order among them. Add a unique field, such as an id, to the sort key.`,
  tiesInRanking: (step: string) =>
    `${step} chooses other elements when they arrive in another order. The usual cause is a tie between elements that compare as equal. Also compare a unique field, such as an id.`,
  unequal: (left: string, a: string, right: string, b: string) => `${left} is ${a}, but ${right} is ${b}.`,
  isNot: (call: string, actual: string, expected: string) => `${call} is ${actual}, not ${expected}.`,
  changed: (before: string, after: string) => `${before} had become ${after} once the next element was made.`,
  gave: (one: string, a: string, other: string, b: string) => `${one} it gave ${a}, and ${other} ${b}.`,
  twice: ['Once', 'once'],
  bothWays: ['With the first task first', 'with the last task first'],
  atCounts: (count: number) => ['As written', count === 1 ? 'with 1 partition' : `with ${count} partitions`],
  theElement: (element: string) => `the element ${element}`,
  noSuchElement: 'no such element',
  anError: (reason: string) => `an error (${reason})`,

  hasEffects: (method: string) => `check() runs its action many times, so the action cannot call ${method}().`,
  runsNoJob: 'The action given to check() runs no job on the RDD that it is given.',
  returnsNothing: 'The action given to check() returns nothing, so there is no answer to compare.',
  isAsync: 'The action given to check() must block, and not return a promise.',
  giveAnAction:
    'Pass a function that returns the answer, such as rdd => rdd.count(). Without one, check() compares the elements.',
});

export const checkWords = messages(en, () => ({
  stable: counts =>
    `稳定。重新运行、分成 ${counts.join('、')} 个分区，或者让各任务的结果换一种顺序到达，答案都相同。舍入误差和数组内部的顺序不在比较之列。换一份数据仍可能暴露问题。`,
  unvaried: step => `${step} 之前的步骤保持了原来的分区，请单独检查它的父 RDD。`,
  checkpointed: step => `${step} 及其之前的步骤已被检查点取代，所以没有检查。请在写出检查点之前调用 check()。`,
  unstable: '不稳定：同样的数据可能得到不同的答案。',
  findings: {
    associativity: step => `${step} 的函数不满足结合律。每个分区先合并自己的值，所以答案取决于分区从哪里切开。`,
    commutativity: step => `${step} 的函数不满足交换律。Spark 按到达的先后归并各任务的结果。`,
    zero: step => `${step} 的初始值不是单位元。每个分区都会用到它一次，所以答案取决于分区的个数。`,
    combiners: step => `${step} 的两个函数不一致。两个值无论在同一个分区还是两个分区，结果都应当相同。`,
    reuse: step =>
      `${step} 反复返回同一个对象，并在中间修改它。在 Spark 里，缓存、排序或 collect 会保留元素，它们只能看到最后的值。请每次都新建对象。`,
    chance: step =>
      `${step} 每次运行的结果都不同。重跑的任务或第二个行动操作看到的将是另一份数据。请由元素本身算出这个值，或者把结果保存下来。`,
    order: step => `${step} 依赖元素到达的顺序，而 shuffle 之后 Spark 不保证顺序。请先排序。`,
    partitioning: step => `${step} 依赖元素如何分区，而分区会随核数和输入的大小变化。`,
  },
  tiesInSort: (step, sort, key) =>
    `${step} 依赖并列元素的顺序。${sort} 有多个元素的键都是 ${key}，而 Spark 不保证它们之间的顺序。请在排序键中加上一个唯一的字段，比如 id。`,
  tiesInRanking: step =>
    `元素到达的顺序不同时，${step} 会选出不同的元素。常见的原因是有些元素比较起来相等。请同时比较一个唯一的字段，比如 id。`,
  unequal: (left, a, right, b) => `${left} 是 ${a}，而 ${right} 是 ${b}。`,
  isNot: (call, actual, expected) => `${call} 是 ${actual}，而不是 ${expected}。`,
  changed: (before, after) => `产生下一个元素之后，${before} 变成了 ${after}。`,
  gave: (one, a, other, b) => `${one}得到 ${a}，${other}得到 ${b}。`,
  twice: ['一次', '另一次'],
  bothWays: ['第一个任务先到时', '最后一个任务先到时'],
  atCounts: count => ['按原样运行', `分成 ${count} 个分区时`],
  theElement: element => `${element} 这个元素`,
  noSuchElement: '的结果里没有它',
  anError: reason => `一个错误（${reason}）`,

  hasEffects: method => `check() 会多次运行行动操作，所以不接受调用 ${method}() 的操作。`,
  runsNoJob: '传给 check() 的函数没有在它拿到的 RDD 上运行作业。',
  returnsNothing: '传给 check() 的函数没有返回值，没有答案可供比较。',
  isAsync: '传给 check() 的函数必须是阻塞的，不能返回 promise。',
  giveAnAction: '请传入返回答案的函数，例如 rdd => rdd.count()；不传则比较元素本身。',
}));
