import type { Command } from 'commander';
import type { GivenFlags } from '../../flags/read-flags.ts';
import type { RunTask } from '../../subcommand.ts';
import { stackOption } from '../stack-option.ts';
import { repeated } from './repeated-flag.ts';

const afterHelp = `
Lists multiply: --model sonnet,haiku --mode quick,full is four variants. rules is always one more.

Examples:
  assay eval run --provider rules                 the shipped cases, free and offline
  assay eval run --mode quick,full --dry-run      what it would cost
  assay eval run my-cases --model sonnet,haiku --judge-model opus --out sweeps/models

Exit codes:
  0  every cell was reviewed and matched    2  some cells failed    3  bad usage, input or configuration`;

export function addRunCommand(group: Command, run: RunTask): void {
  const command = group
    .command('run')
    .description('review cases with each variant, and score the reviews')
    .argument('[cases]', 'a folder of cases, or one case file (default: the shipped cases)')
    .optionsGroup('Cases:')
    .option('--clones <dir>', 'a folder of clones to read in place of GitHub; repeatable', repeated)
    .option('--clone <owner/repo=dir>', 'the clone of one repository; repeatable', repeated)
    .optionsGroup('Variants:')
    .option('--provider <names>', 'such as bedrock, anthropic or rules', joinRepeats)
    .option('--model <ids>', "short names or the provider's own ids", joinRepeats)
    .option('--mode <modes>', 'quick, full (default), deep, or bare: the model with only a bare prompt', joinRepeats)
    .option('--passes <counts>', 'searches to join, from 1 (default) to 5', joinRepeats)
    .option('--guidance <choices>', 'repository (default), none, or a guidance file', joinRepeats)
    .option('--variants <file>', 'a YAML list of variants, in place of the flags above')
    .option('--repeats <count>', 'review each case this many times (default: 1)');
  addSweepOptions(command)
    .option('--out <dir>', 'where the sweep goes; name an earlier one to resume it')
    .option('--dry-run', 'print the estimate and stop')
    .option('--remote', 'run on the deployed stack, with its models, and download the results')
    .addOption(stackOption())
    .addHelpText('after', afterHelp)
    .action((cases: string | undefined, flags: GivenFlags) =>
      run(async (shell) => (await import('../../eval/run-sweep.ts')).runSweep(cases, flags, shell)),
    );
}

/** The options that `run` and `judge` share. */
export function addSweepOptions(command: Command): Command {
  return command
    .optionsGroup('Matching:')
    .option('--judge-model <id>', 'match with this model, not offline by file, line and keywords')
    .option('--judge-provider <name>', "the judge's provider (default: the reviewers')")
    .optionsGroup('Running:')
    .option('--concurrency <count>', 'cells at a time (default: 4)')
    .option('--max-cost <usd>', 'cap on the whole sweep, judge and earlier runs included (default: 10)')
    .option('--format <format>', 'text (default), json or markdown');
}

function joinRepeats(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier},${value}`;
}
