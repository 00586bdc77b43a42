// What the course page says, between the lessons' own words.

import { messages } from '../../core/support/language.ts';

const en = () => ({
  written: (file: string, size: string) =>
    `Wrote ${file} (${size}). Open it in a browser, or put it on any web server.`,
  holdsData: (names: string) => `It includes the data that the lessons name: ${names}`,
  holdsSolutions: 'Students can see the solutions in it. To leave them out, add --no-solutions.',

  tourTitle: 'A Tour of Spark',
  aboutTour:
    'Learn how Spark reads a file, runs a job and recovers from a failure, by running the code yourself. The lessons use tsshell, a small Spark in TypeScript whose classes have the same names as the real ones.',
  aboutPage:
    'You can edit and run every example. The engine runs inside this page, so it works offline and sends nothing anywhere. Your code and progress are saved in this browser.',
  start: 'Start lesson 1 →',
  continueAt: (step: string) => `Continue at step ${step} →`,
  contents: 'Lessons',
  lessonTitle: (number: number, title: string) => `Lesson ${number}: ${title}`,
  steps: 'Steps',
  previous: '← Back',
  next: 'Next →',
  nextLesson: 'Next lesson →',
  finish: 'Finish →',
  notSaved:
    'This browser is not saving your work, because its storage is full or turned off. Use “Hand in” to download your answers before you close the page.',

  example: (number: number, count: number) => (count === 1 ? 'Example' : `Example ${number} of ${count}`),
  scratch: 'Try it',
  showInEditor: 'Edit',
  runToGoOn: 'The lesson continues when you have run this example.',
  question: 'Predict',
  marks: { right: 'The right answer', wrong: 'A wrong answer' },
  toExercise: 'Write your answer',
  yourAnswer: 'Your answer',
  hint: 'Hint',
  solution: 'Solution',
  solved: 'Solved',
  isSolved: '✓ You have solved this exercise.',
  isOutdated: 'The checks of this exercise have changed since you passed them. Check your answer again.',

  run: 'Run',
  check: 'Check',
  stop: 'Stop',
  reset: 'Reset',
  codeOf: (title: string) => `Code: ${title}`,
  editorTip: 'Write some code here, such as sc.range(10).sum()',
  prompt: 'Prompt',
  promptTip: 'Type code and press Enter',
  output: 'Output',
  noOutput: 'Press Run to see the output here.',
  noChecks: 'Write your answer above, then press Check.',
  running: 'Running…',
  replaying: 'Running the earlier code first, to restore its variables…',
  stopped: 'Stopped. Your code is unchanged, and your earlier variables will be restored on the next run.',
  cutShort: 'The output is too long, so only its end is shown.',
  engineFailed: (error: string) => `The engine could not run in this browser. ${error}`,
  passed: 'Passed',
  notPassed: 'Not passed',
  goal: 'Not yet. The goal:',
  trace: 'Trace',
  openTrace: 'Step through this trace',

  playground: 'Playground',
  aboutPlayground:
    'Run any code here, in the editor or at the `ts>` prompt below its output. `sc` is the SparkContext. Type `.doc reduceByKey` for help on a method, `.jobs` for the jobs so far, or `.help` for all commands. Call `step()` on an RDD to watch it run.',
  files: {
    yours: 'Your files',
    drop: 'Drop a file anywhere on this page, or choose one.',
    stayHere: 'Your files are not uploaded. They stay in this tab until you close or reload it.',
    ofCourse: 'The files of the course',
    tooLarge: (name: string, limit: string) =>
      `${name} is larger than ${limit}, which is the limit in a browser. Use tsshell in a terminal for it.`,
    unreadable: (name: string) => `${name} could not be read. If it is a folder, add the files inside it.`,
  },

  handIn: {
    open: 'Hand in',
    title: 'Hand in your answers',
    about:
      'Download all your answers as one file, and give it to your teacher. For each exercise it holds the last code that passed, or else what is in the editor.',
    name: 'Your name',
    download: 'Download',
    states: {
      passed: '✓ Passed',
      outdated: 'Check again',
      failed: 'Not passed yet',
      missing: 'No answer',
    },
  },
});

const zh: typeof en = () => ({
  written: (file, size) => `已写入 ${file}（${size}）。可以直接用浏览器打开，也可以放到任何网站上。`,
  holdsData: names => `其中包含课程里提到的数据：${names}`,
  holdsSolutions: '学生可以在其中看到参考答案。要去掉它们，请加上 --no-solutions。',

  tourTitle: 'Spark 之旅',
  aboutTour:
    '亲手运行代码，弄明白 Spark 怎样读文件、怎样执行作业、怎样从故障中恢复。课程使用 tsshell：一个用 TypeScript 写的小型 Spark，类名与真正的 Spark 相同。',
  aboutPage:
    '每个示例都可以修改和运行。引擎就在这个页面里，离线也能用，不会向任何地方发送数据。你的代码和进度保存在这个浏览器里。',
  start: '开始第 1 课 →',
  continueAt: step => `从 ${step} 继续 →`,
  contents: '目录',
  lessonTitle: (number, title) => `第 ${number} 课：${title}`,
  steps: '步骤',
  previous: '← 上一步',
  next: '下一步 →',
  nextLesson: '下一课 →',
  finish: '完成 →',
  notSaved: '浏览器的存储空间已满或被禁用，无法保存你的进度。关闭页面之前，请用“交作业”下载你的答案。',

  example: (number, count) => (count === 1 ? '示例' : `示例 ${number}（共 ${count} 个）`),
  scratch: '试一试',
  showInEditor: '编辑',
  runToGoOn: '运行这个示例之后，课程会继续。',
  question: '猜一猜',
  marks: { right: '正确答案', wrong: '错误答案' },
  toExercise: '开始作答',
  yourAnswer: '你的答案',
  hint: '提示',
  solution: '参考答案',
  solved: '已完成',
  isSolved: '✓ 你已经完成了这道练习。',
  isOutdated: '这道练习的检查在你通过之后有改动，请重新检查你的答案。',

  run: '运行',
  check: '检查',
  stop: '停止',
  reset: '重置',
  codeOf: title => `代码：${title}`,
  editorTip: '在这里写代码，例如 sc.range(10).sum()',
  prompt: '命令行',
  promptTip: '输入代码，按回车运行',
  output: '输出',
  noOutput: '点“运行”，输出会显示在这里。',
  noChecks: '在上面写好答案，然后点“检查”。',
  running: '正在运行…',
  replaying: '正在先运行前面的代码，以恢复其中的变量…',
  stopped: '已停止。代码还在，之前的变量会在下次运行时恢复。',
  cutShort: '输出太长，只显示末尾的部分。',
  engineFailed: error => `引擎无法在这个浏览器里运行。${error}`,
  passed: '通过',
  notPassed: '未通过',
  goal: '还不对。要求是：',
  trace: '跟踪',
  openTrace: '逐步查看这次跟踪',

  playground: '练习场',
  aboutPlayground:
    '在编辑器里，或者在输出下方的 `ts>` 命令行里，可以运行任何代码。`sc` 就是 SparkContext。输入 `.doc reduceByKey` 查看方法的说明，`.jobs` 查看运行过的作业，`.help` 查看全部命令。对 RDD 调用 `step()` 可以看它一步步运行。',
  files: {
    yours: '你的文件',
    drop: '把文件拖到页面的任意位置，或者选择一个文件。',
    stayHere: '文件不会被上传，只留在这个标签页里，关闭或刷新后就没有了。',
    ofCourse: '课程自带的文件',
    tooLarge: (name, limit) => `${name} 超过了浏览器里 ${limit} 的上限。请在终端里用 tsshell 处理它。`,
    unreadable: name => `无法读取 ${name}。如果它是文件夹，请添加里面的文件。`,
  },

  handIn: {
    open: '交作业',
    title: '提交你的答案',
    about: '把所有答案下载成一个文件，再交给老师。每道练习取最近一次通过的代码；还没通过的，取编辑器里的内容。',
    name: '你的姓名',
    download: '下载',
    states: { passed: '✓ 已通过', outdated: '请重新检查', failed: '尚未通过', missing: '未作答' },
  },
});

export const COURSE = messages(en, zh);
