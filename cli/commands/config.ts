import type { Command } from 'commander';
import type { GivenFlags } from '../flags/read-flags.ts';
import type { RunTask } from '../subcommand.ts';

const afterHelp = `
With --repo, the operator's defaults and write mode for that repository are taken from ASSAY_REPOSITORIES.

Exit codes:
  0  the config is valid    3  it is not, or the usage is wrong`;

export function addConfigCommand(program: Command, run: RunTask): void {
  program
    .command('config')
    .description('check a config file, and show where each value comes from')
    .argument('[file]', "the file (default: all of the repository's)")
    .option('-C <dir>', 'the repository or folder (default: the current one)')
    .option('--repo <owner/repo>', "lay the file over the operator's defaults for this repository")
    .option('--format <format>', 'text (default) or json')
    .addHelpText('after', afterHelp)
    .action((file: string | undefined, flags: GivenFlags) =>
      run(async (shell) => (await import('../config/run-config.ts')).runConfig(file, flags, shell)),
    );
}
