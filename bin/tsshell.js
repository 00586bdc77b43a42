#!/usr/bin/env node
// CommonJS (see package.json beside this file), because Node starts it sooner than an ES module.
const relay = require('../dist/start-relay.cjs').startRelay();
const { bundle } = require('../dist/boot.cjs');
bundle.keepSpareRelay(relay);
bundle.runCommandLine(process.argv.slice(2));
