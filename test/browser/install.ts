// Gets a Chromium if there is none: the system's package where we may install that, or else Playwright's build.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findChromium } from './chromium.ts';

if (!findChromium()) {
  const mayUseApt = process.getuid?.() === 0 && existsSync('/usr/bin/apt-get');
  const command = mayUseApt
    ? 'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core'
    : 'npx playwright-core install --no-shell chromium';
  execSync(command, { stdio: 'inherit' });
}
