// What the tour itself says, between the lessons' own words. The longer texts are Markdown.

import { messages } from '../../core/support/language.ts';

const en = () => ({
  welcome: `**How textFile works**, in eight lessons, and then eight on what makes a job slow or wrong. Everything you will see is real code, run as you watch.
中文版：\`tsshell tour --lang zh\``,
  howToMove: `Press **Enter** to go on. This is also an ordinary prompt, so try your own code whenever you like. You are in a
temporary folder, which is removed when you leave. \`.save FILE\` writes to the folder that you came from.

\`.back\` and \`.next\` move by a step, \`.lesson\` lists the lessons, and \`.help\` shows the other commands.
\`.exit\` leaves, and your place and answers are kept. \`.handin NAME\` writes your answers to a file for your teacher.`,
  ownFile: (name: string) => `Your text goes by the name \`${name}\` here. The lessons only read it.`,
  resumed: 'You are back where you left off. To start over, type `.lesson 1`.',
  lesson: (number: number, count: number, title: string) => `Lesson ${number} of ${count}: ${title}`,
  prompts: { run: 'Enter: run', next: 'Enter: go on', exercise: 'exercise', end: 'the end' },
  guessing: 'Type a letter and press Enter. Enter alone shows the answer.',
  pickOne: (letters: string) => `Choose one of ${letters}, or just press Enter.`,
  guessedRight: (letter: string) => `✓ You said ${letter}, and so it is.`,
  guessedWrong: (letter: string) => `✗ You said ${letter}. Here is what happened.`,
  needsKeys: '(This waits for keys, so it runs only on a terminal.)',
  exercise: (hasHint: boolean, hasSolution: boolean) =>
    `It is checked as soon as you define \`answer\`. ${hasHint ? '`.hint` gives a hint. ' : ''}${hasSolution ? '`.solution` shows a solution. ' : ''}\`.next\` skips it.`,
  noExercise: 'This step has no exercise.',
  noHint: 'This exercise comes without a hint.',
  noSolution: 'This exercise comes without its solution.',
  solution: 'One way to do it. Type it in to see it checked, or go on with `.next`.',
  solved: '✓ Correct.',
  notYet: '✗ Not yet. The goal:',
  checks: {
    untitled: (number: number, count: number) => `Check ${number} of ${count}.`,
    ran: (code: string) => `The check ran: ${code}`,
    generated: (name: string, value: string) => `The generated input was: ${name} = ${value}`,
    solutionFailed: (error: string) => `The lesson's own solution fails on a generated input. ${error}`,
    mismatch: (actual: string, expected: string) => `That gave ${actual}, and should give ${expected}.`,
    otherLength: (actual: string, expected: string) =>
      `That gave a list of ${actual}, and should give one of ${expected}.`,
    otherElement: (number: number, actual: string, expected: string) =>
      `Element ${number} of the result is ${actual}, and should be ${expected}.`,
    threw: (error: string) => `Trying the answer ended in an error. ${error}`,
    otherContext: 'The answer replaced sc, so its jobs cannot be counted.',
    overLimit: {
      jobs: (used: string, most: string) => `Jobs that the answer ran: ${used}. The limit is ${most}.`,
      stages: (used: string, most: string) => `Stages in the answer's jobs: ${used}. The limit is ${most}.`,
      shuffles: (used: string, most: string) => `Shuffles in the answer's jobs: ${used}. The limit is ${most}.`,
      recordsRead: (used: string, most: string) =>
        `Records that the answer read from files: ${used}. The limit is ${most}.`,
      recordsShuffled: (used: string, most: string) =>
        `Records that the answer shuffled: ${used}. The limit is ${most}.`,
      recordsPerTask: (used: string, most: string) =>
        `Records that its busiest task got from a shuffle: ${used}. The limit is ${most}.`,
      recordsCollected: (used: string, most: string) =>
        `Records that tasks sent to the driver: ${used}. The limit is ${most}.`,
      bytesCollected: (used: string, most: string) =>
        `Bytes that tasks sent to the driver: ${used}. The limit is ${most}.`,
    },
  },
  grading: {
    failedCheck: (title: string) => `It fails this check: ${title}`,
    sameName: (files: string) => `Other files have the same student's name: ${files}.`,
    otherCourse: (titles: string) =>
      `It may belong to another course, because its lessons have other titles: ${titles}.`,
    unknownExercises: (ids: string) => `It has answers to exercises that this course does not have: ${ids}.`,
    recordedInputs: (steps: string) =>
      `These exercises come without their solutions, so they are graded on inputs that students have seen: ${steps}. Grade with the full course to use new inputs.`,
    noAnswer: 'The file does not declare `answer`.',
    outOfTime: (seconds: number) => `It was stopped at the time limit, ${seconds} s.`,
    outOfMemory: (size: string) => `It was stopped at the memory limit, ${size}.`,
    crashed: (signal: string) => `It crashed (${signal}).`,
    endedEarly: (status: number) => `It ended, with status ${status}, before its checks were done.`,
    total: (passed: number, count: number) => `${passed} of ${count} passed.`,
  },
  handIn: {
    needsName: 'Type your name after the command: .handin YOUR NAME',
    nothing: 'You have not answered any exercise yet, so there is nothing to hand in.',
    written: (answered: number, count: number, file: string) =>
      `You have answered ${answered} of ${count} exercises. Send this file to your teacher:\n${file}`,
    failing: (steps: string) => `These answers do not pass yet: ${steps}.`,
    testing: (step: string) => `Testing your answer to ${step}…`,
    failingAlone:
      'The answers below passed at the prompt, but fail on their own, so they would get no mark. The file shows the code that was kept. Answer them again with everything that they need inside `answer`, and then hand in again.',
    untested: (step: string, error: string) =>
      `Your answer to ${step} is in the file, but it could not be tested. ${error}`,
    missing: (steps: string) => `Not answered: ${steps}.`,
    notKept: (steps: string) =>
      `You solved these with an older tsshell, which did not keep your code. Answer them again: ${steps}.`,
    unmatched: (ids: string) =>
      `The course has changed, and no longer has these exercises that you answered: ${ids}. Those answers are kept, but get no mark.`,
    outdated: (steps: string) =>
      `The checks of these exercises have changed since you passed them, so check your answers again: ${steps}.`,
    inTheWay: (file: string) => `${file} exists, and does not hold your answers. Move it or rename it.`,
    tooLarge: (size: string) => `This file is larger than ${size}, so it was not read.`,
    notHandIn: 'This is not a file of answers: the line "tsshell answers, format 1" is missing.',
    newer: (version: string) => `This file of answers has format ${version}, which needs a newer tsshell.`,
    cutShort: 'The file was cut short: its last line, "//// end", is missing.',
    joined: 'Several files of answers were joined in this one, and only the first was graded.',
    repeated: (ids: string) => `These exercises have several answers, and the last was graded: ${ids}.`,
    notUnicode: 'The file is not valid UTF-8, so some characters of the name or the code are lost. Save it as UTF-8.',
  },
  image: (description: string, address: string) => `[Image: ${description}]${address && ` (${address})`}`,
  onlyFixedInputs:
    'A list of the expected values could pass this exercise. Add a check that ends in `// same as solution`.',
  exported: (folder: string, names: string) => `The course is in ${folder}, without its solutions: ${names}`,
  leftOut: (names: string) => `Left out, because no lesson names them as its data: ${names}`,
  tryAgain: (hasHint: boolean) =>
    `Define \`answer\` again (the Up key brings your line back)${hasHint ? ', or ask for a `.hint`' : ''}.`,
  stepFailed: 'That did not finish. `.again` starts this step afresh, and `.next` skips it.',
  memoryHeading: 'Lines read  Executor memory',
  atStart: 'This is the first step.',
  noSuchLesson: (name: string) => `There is no lesson ${name}.`,
  lessonsAre: (names: string) => `Give its number or its name: ${names}.`,
  pickLesson: 'Go to one with its number, as in `.lesson 3`. ✓ marks a solved exercise.',
  end: (solved: number, count: number, samples: string) =>
    `**That is the whole tour.** You solved ${solved} of the ${count} exercises; \`.lesson\` shows which.

Try \`explain()\` and \`trace()\` on a job of your own, or read the programs in \`${samples}\`. \`.exit\` leaves.`,
  goodbye: (command: string) => `Your place is kept. To go on from here: \`${command}\``,
  notSaved: (file: string) => `Your place cannot be kept in \`${file}\`.`,
  help: {
    next: 'Skip to the next step',
    back: 'Go back one step',
    again: 'Start this step again',
    lesson: 'List the lessons, or go to one',
    handIn: 'Write all your answers to one file, for your teacher',
    hint: 'Get a hint for the exercise',
    solution: 'Show a solution to the exercise',
  },
});

const zh: typeof en = () => ({
  welcome: `**textFile 是怎么工作的？** 我们用八节课把它弄明白，再用八节课讲作业为什么会慢、为什么会错。屏幕上的每个结果都是当场运行出来的。`,
  howToMove: `按**回车**继续。这里同时也是普通的命令行，随时可以敲自己的代码试一试。当前目录是一个临时目录，退出时会删除。\`.save FILE\` 会写到你原来所在的目录。

\`.back\` 回到上一步，\`.next\` 跳到下一步，\`.lesson\` 查看目录，\`.help\` 列出全部命令。用 \`.exit\` 退出，进度和答案会自动保存。\`.handin 姓名\` 把答案写入一个文件，可以交给老师。`,
  ownFile: name => `你的文件在这里叫 \`${name}\`，课程只会读它，不会改它。`,
  resumed: '已回到上次的位置。想从头开始，请输入 `.lesson 1`。',
  lesson: (number, count, title) => `第 ${number} 课（共 ${count} 课）：${title}`,
  prompts: { run: '回车运行', next: '回车继续', exercise: '练习', end: '已学完' },
  guessing: '输入字母后回车；不想猜就直接回车。',
  pickOne: letters => `请从 ${letters} 中选一个，或者直接回车。`,
  guessedRight: letter => `✓ 你选了 ${letter}，猜对了。`,
  guessedWrong: letter => `✗ 你选了 ${letter}，不对，来看看原因。`,
  needsKeys: '（这段代码需要按键操作，只在终端里运行。）',
  exercise: (hasHint, hasSolution) =>
    `定义好 \`answer\` 就会自动判题。${hasHint ? '`.hint` 看提示，' : ''}${hasSolution ? '`.solution` 看参考答案，' : ''}\`.next\` 跳过。`,
  noExercise: '这一步没有练习。',
  noHint: '这道练习没有提示。',
  noSolution: '这道练习没有附参考答案。',
  solution: '下面是一种写法。可以敲一遍看看判题结果，也可以用 `.next` 继续。',
  solved: '✓ 答对了。',
  notYet: '✗ 还不对。要求是：',
  checks: {
    untitled: (number, count) => `第 ${number} 项检查（共 ${count} 项）。`,
    ran: code => `检查运行了：${code}`,
    generated: (name, value) => `生成的输入是：${name} = ${value}`,
    solutionFailed: error => `课程自带的参考答案在生成的输入上出错了。${error}`,
    mismatch: (actual, expected) => `得到的是 ${actual}，应该是 ${expected}。`,
    otherLength: (actual, expected) => `得到了 ${actual} 个元素，应该是 ${expected} 个。`,
    otherElement: (number, actual, expected) => `结果的第 ${number} 个元素是 ${actual}，应该是 ${expected}。`,
    threw: error => `运行答案时出错了。${error}`,
    otherContext: '答案替换了 sc，因此无法统计它的作业。',
    overLimit: {
      jobs: (used, most) => `答案运行了 ${used} 个作业，最多允许 ${most} 个。`,
      stages: (used, most) => `答案的作业共有 ${used} 个阶段，最多允许 ${most} 个。`,
      shuffles: (used, most) => `答案的作业共有 ${used} 次 shuffle，最多允许 ${most} 次。`,
      recordsRead: (used, most) => `答案从文件读了 ${used} 条记录，最多允许 ${most} 条。`,
      recordsShuffled: (used, most) => `答案 shuffle 了 ${used} 条记录，最多允许 ${most} 条。`,
      recordsPerTask: (used, most) => `最忙的任务从 shuffle 拿到了 ${used} 条记录，最多允许 ${most} 条。`,
      recordsCollected: (used, most) => `任务向 driver 发回了 ${used} 条记录，最多允许 ${most} 条。`,
      bytesCollected: (used, most) => `任务向 driver 发回了 ${used} 字节，最多允许 ${most} 字节。`,
    },
  },
  grading: {
    failedCheck: title => `没有通过这项检查：${title}`,
    sameName: files => `这些文件里的学生姓名与它相同：${files}。`,
    otherCourse: titles => `这个文件可能属于另一门课程，因为其中的课文标题不同：${titles}。`,
    unknownExercises: ids => `其中有些答案不属于本课程的练习：${ids}。`,
    recordedInputs: steps =>
      `这些练习没有参考答案，只能用学生见过的输入评分：${steps}。要使用新的输入，请用完整的课程评分。`,
    noAnswer: '这个文件没有定义 `answer`。',
    outOfTime: seconds => `超过 ${seconds} 秒的时间限制，已终止。`,
    outOfMemory: size => `超过 ${size} 的内存限制，已终止。`,
    crashed: signal => `进程崩溃了（${signal}）。`,
    endedEarly: status => `检查还没做完，程序就以状态 ${status} 退出了。`,
    total: (passed, count) => `${count} 份答案中有 ${passed} 份通过。`,
  },
  handIn: {
    needsName: '请在命令后面写上姓名：.handin 你的姓名',
    nothing: '你还没有做过练习，所以没有可以提交的答案。',
    written: (answered, count, file) => `${count} 道练习你已作答 ${answered} 道。请把这个文件交给老师：\n${file}`,
    failing: steps => `这些答案还没有通过：${steps}。`,
    testing: step => `正在测试 ${step} 的答案…`,
    failingAlone:
      '下面的答案在命令行里通过了，但单独运行时没有通过，因此不会得分。文件里是保存下来的代码。请把答案需要的所有代码都写在 `answer` 里面，重新作答后再提交。',
    untested: (step, error) => `${step} 的答案已写入文件，但无法测试。${error}`,
    missing: steps => `未作答：${steps}。`,
    notKept: steps => `这些练习是用旧版 tsshell 完成的，代码没有保存下来，请重新作答：${steps}。`,
    unmatched: ids => `课程已修改，你答过的这些练习已不在其中：${ids}。这些答案仍会保留，但不计分。`,
    outdated: steps => `这些练习的检查在你通过之后有改动，请重新检查你的答案：${steps}。`,
    inTheWay: file => `${file} 已存在，但里面不是你的答案。请先把它移走或改名。`,
    tooLarge: size => `这个文件超过了 ${size}，没有读取。`,
    notHandIn: '这不是答案文件：缺少“tsshell answers, format 1”这一行。',
    newer: version => `这个答案文件的格式版本是 ${version}，需要更新的 tsshell。`,
    cutShort: '文件不完整：缺少最后一行“//// end”。',
    joined: '这个文件由多个答案文件拼接而成，只给第一个评了分。',
    repeated: ids => `这些练习有多个答案，只给最后一个评了分：${ids}。`,
    notUnicode: '文件不是有效的 UTF-8，姓名或代码中有些字符已丢失。请把它另存为 UTF-8。',
  },
  image: (description, address) => `[图片：${description}]${address && `（${address}）`}`,
  onlyFixedInputs: '直接写出预期的结果就可能通过这道练习。请添加一项以 `// same as solution` 结尾的检查。',
  exported: (folder, names) => `不含参考答案的课程已写入 ${folder}：${names}`,
  leftOut: names => `以下内容不是课文提到的数据，没有导出：${names}`,
  tryAgain: hasHint =>
    `重新定义 \`answer\` 即可再试（按 ↑ 调出刚才的输入）${hasHint ? '，也可以用 `.hint` 看提示' : ''}。`,
  stepFailed: '这段代码没有运行完。可以用 `.again` 重做这一步，或者用 `.next` 跳过。',
  memoryHeading: '  已读行数  executor 内存',
  atStart: '已经是第一步了。',
  noSuchLesson: name => `没有 ${name} 这一课。`,
  lessonsAre: names => `请给出序号或名称：${names}。`,
  pickLesson: '输入序号即可跳转，例如 `.lesson 3`。✓ 表示练习已完成。',
  end: (solved, count, samples) =>
    `**全部课程到此结束。** ${count} 道练习你完成了 ${solved} 道，用 \`.lesson\` 可以查看。

接下来不妨对自己的作业试试 \`explain()\` 和 \`trace()\`，或者读一读 \`${samples}\` 里的示例程序。用 \`.exit\` 退出。`,
  goodbye: command => `进度已保存，下次运行 \`${command}\` 即可继续。`,
  notSaved: file => `无法把进度保存到 \`${file}\`。`,
  help: {
    next: '跳到下一步',
    back: '回到上一步',
    again: '重做这一步',
    lesson: '查看目录，或跳到某一课',
    handIn: '把全部答案写入一个文件，交给老师',
    hint: '查看练习的提示',
    solution: '查看练习的参考答案',
  },
});

export const tourWords = messages(en, zh);
