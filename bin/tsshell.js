#!/usr/bin/env node
// CommonJS (see package.json beside this file), because Node starts it sooner than an ES module.
require('../dist/tsshell.cjs').runCommandLine(process.argv.slice(2));
