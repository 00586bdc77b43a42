// The errors that a learner meets. Rare ones, and those of files as they are found in the wild, stay in English.
import { messages } from '../../core/support/language.ts';

const ACCUMULATORS = 'sc.longAccumulator() or sc.collectionAccumulator()';

const en = () => ({
  error: (message: string) => `Error: ${message}`,
  hint: (hint: string) => `Hint: ${hint}`,
  typeHint: (hint: string) => `Type hint: ${hint}`,
  interrupted: 'Interrupted.',
  syntax: (place: string, reason: string) => `SyntaxError at ${place}: ${reason}`,
  fullWidth: (mark: string, plain: string) =>
    `${mark} is full-width punctuation, and code needs ${plain} there. Switch your input method to English.`,

  noSuchPath: (path: string) => `Input path does not exist: ${path}`,
  noMatch: (pattern: string) => `Input pattern ${pattern} matches 0 files.`,
  damaged: (file: string, codec: string, reason: string) => `${file} is damaged, or is not ${codec} data: ${reason}.`,
  truncated: 'it ends too early',

  cannotTravel: (op: string, path: string, part: string | undefined, reason: string) =>
    `What was given to ${op}() ${path ? `uses "${path}", which ` : ''}cannot be sent to the executors: ${part === undefined ? 'it' : `it needs "${part}", which`} ${reason}.`,
  is: (obstacle: string) => `is ${obstacle}`,
  opaque: (type: string) => `a ${type}, whose state cannot be copied`,
  hasPrivateFields: (type: string) => `a ${type}, which has #private fields`,
  makeItThere:
    'Create it inside the task with mapPartitions(), once for each partition. Or export it from a module of its own, which each executor then imports. That module must not be the entry file or a test, or create a SparkContext as it loads.',
  assignsCaptured: (op: string, name: string) =>
    `The function given to ${op}() assigns to the outer variable "${name}".`,
  capturedTooEarly: (op: string, name: string) =>
    `The function given to ${op}() uses "${name}", whose declaration had not run when the function was passed.`,
  declareFirst: 'Outer variables are copied when you pass the function. Move the declaration above that call.',
  useAccumulator: `Each task has its own copy, so the change would be lost. Use reduce(), or an accumulator: ${ACCUMULATORS}.`,
  rddInClosure: (op: string, name: string) => `The function given to ${op}() uses the RDD "${name}".`,
  joinInstead: (name: string) => `Tasks cannot run jobs. Use join(), or collect "${name}" and broadcast the result.`,
  contextInClosure: (op: string, name: string) => `The function given to ${op}() uses the SparkContext "${name}".`,
  readItFirst: 'Tasks cannot make RDDs or run jobs. Read what you need from it first, into a variable of its own.',
  accumulatorRead: (name: string) => `A task read the accumulator ${name}.`,
  readOnDriver: 'Tasks can only add to it. Read it on the driver, after the action.',
  secondParameter: (op: string) =>
    `${op}() passes only the element to its function, so the second parameter is undefined. To number the elements, call zipWithIndex() first. To take a pair apart, write ([key, value]) => ….`,

  empty: (op: string) => `${op}() needs an element, but the RDD is empty.`,
  askIsEmpty: 'Check with isEmpty() first.',
  noCheckpointDir: 'The checkpoint directory has not been set.',
  setCheckpointDir: 'Call sc.setCheckpointDir(path) first.',

  taskFailed: (name: string, message: string) => `A task failed with ${name}: ${message}`,
  task: (partition: number, stage: number, tries: number, action: string) =>
    `partition ${partition} of stage ${stage}${tries > 1 ? `, tried ${tries} times` : ''}, for ${action}`,
  /** All of one width. */
  fields: {
    in: 'in:     ',
    element: 'element:',
    input: 'input:  ',
    line: 'line:   ',
    reading: 'reading:',
    task: 'task:   ',
    stack: 'stack:  ',
    more: '        ',
  },
  outOfMemory: 'A task ran out of memory.',
  holdLess:
    'Raise --executor-memory, or keep less in memory: use more partitions, replace groupByKey with reduceByKey, and do not put a whole partition into an array.',

  neededName: (name: string) => `"${name}" is a built-in that tsshell needs, so you cannot declare it here.`,
  otherName: 'Choose another name.',
  noSuchCommand: (word: string) => `There is no command .${word}.`,
  didYouMean: (names: string) => `Did you mean ${names}?`,
  seeHelp: '.help lists the commands.',
  noSuchSource: (name: string) => `tsshell has no class, method or function named ${name}.`,
  trySource: 'Try RDD.iterator, HadoopRDD or sc.textFile.',
});

export const errors = messages(en, () => ({
  error: message => `错误：${message}`,
  hint: hint => `提示：${hint}`,
  typeHint: hint => `类型提示：${hint}`,
  interrupted: '已中断。',
  syntax: (place, reason) => `${place} 有语法错误：${reason}`,
  fullWidth: (mark, plain) => `${mark} 是全角标点，代码里要用 ${plain}。请把输入法切换到英文。`,

  noSuchPath: path => `输入路径不存在：${path}`,
  noMatch: pattern => `没有文件与 ${pattern} 匹配。`,
  damaged: (file, codec, reason) => `${file} 已损坏，或者不是 ${codec} 数据：${reason}。`,
  truncated: '文件提前结束了',

  cannotTravel: (op, path, part, reason) =>
    `传给 ${op}() 的内容${path ? `用到了 "${path}"，` : ''}无法发送到 executor：${part === undefined ? '它' : `它需要的 "${part}" `}${reason}。`,
  is: obstacle => `是 ${obstacle}`,
  opaque: type => `${type}，内部状态无法复制`,
  hasPrivateFields: type => `${type}，带有 #private 字段`,
  makeItThere:
    '可以用 mapPartitions() 在任务里为每个分区创建一次；也可以从一个单独的模块导出（不能是入口文件或测试文件，加载时也不创建 SparkContext），让每个 executor 各自导入。',
  assignsCaptured: (op, name) => `传给 ${op}() 的函数给外部变量 "${name}" 赋了值。`,
  capturedTooEarly: (op, name) => `传给 ${op}() 的函数用到了 "${name}"，但传入函数时它的声明还没有执行。`,
  declareFirst: '外部变量在传入函数时就会被复制。请把声明移到这次调用之前。',
  useAccumulator: `每个任务各有一份副本，改动会丢失。请用 reduce()，或者累加器：${ACCUMULATORS.replace(' or ', '、')}。`,
  rddInClosure: (op, name) => `传给 ${op}() 的函数用到了 RDD "${name}"。`,
  joinInstead: name => `任务里不能运行作业。请用 join()，或者先 collect "${name}" 再把结果广播出去。`,
  contextInClosure: (op, name) => `传给 ${op}() 的函数用到了 SparkContext "${name}"。`,
  readItFirst: '任务里不能创建 RDD，也不能运行作业。请先把需要的值读到单独的变量里。',
  accumulatorRead: name => `有任务读取了累加器 ${name}。`,
  readOnDriver: '任务只能往累加器里加。请在行动操作结束后，在 driver 上读取。',
  secondParameter: op =>
    `${op}() 只把元素本身传给函数，第二个参数是 undefined。要给元素编号，请先调用 zipWithIndex()；要拆开键值对，请写 ([key, value]) => …。`,

  empty: op => `${op}() 至少需要一个元素，但这个 RDD 是空的。`,
  askIsEmpty: '请先用 isEmpty() 判断。',
  noCheckpointDir: '还没有设置检查点目录。',
  setCheckpointDir: '请先调用 sc.setCheckpointDir(path)。',

  taskFailed: (name, message) => `任务失败，抛出了 ${name}：${message}`,
  task: (partition, stage, tries, action) =>
    `阶段 ${stage} 的分区 ${partition}${tries > 1 ? `，已尝试 ${tries} 次` : ''}，来自 ${action}`,
  fields: {
    in: '位置：  ',
    element: '元素：  ',
    input: '输入：  ',
    line: '该行：  ',
    reading: '正在读：',
    task: '任务：  ',
    stack: '调用栈：',
    more: '        ',
  },
  outOfMemory: '任务的内存不够了。',
  holdLess:
    '请调大 --executor-memory，或者少占一些内存：多分几个区，用 reduceByKey 代替 groupByKey，不要把整个分区放进数组。',

  neededName: name => `“${name}”是 tsshell 要用到的内置名称，不能在这里声明。`,
  otherName: '请换一个名称。',
  noSuchCommand: word => `没有 .${word} 这个命令。`,
  didYouMean: names => `你要找的是不是 ${names}？`,
  seeHelp: '用 .help 可以列出全部命令。',
  noSuchSource: name => `tsshell 里没有叫 ${name} 的类、方法或函数。`,
  trySource: '可以试试 RDD.iterator、HadoopRDD 或 sc.textFile。',
}));
