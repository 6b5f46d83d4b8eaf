import type { Command } from 'commander';
import type { GivenFlags } from '../../flags/read-flags.ts';
import type { RunTask } from '../../subcommand.ts';
import { repeated } from './repeated-flag.ts';

const afterHelp = `
Examples:
  assay eval mine --escaped -C ~/src/shop --limit 30    bugs that were merged and fixed later
  assay eval mine --escaped --provider rules            only those that a fix names; free
  assay eval mine owner/repo 112 118
  assay eval mine owner/repo --auto 20 --dry-run
  assay eval mine owner/repo --auto 20 --baseline 'other-reviewer[bot]'

With --escaped it reads only the local repository, and a model writes the labels.
Without it, it only reads GitHub, with GITHUB_TOKEN, and calls no model.`;

export function addMineCommand(group: Command, run: RunTask): void {
  group
    .command('mine')
    .description("make cases from the bugs in a repository's history, or from reviewers' comments")
    .argument('[owner/repo]', 'the repository on GitHub')
    .argument('[numbers...]', 'merged pull requests')
    .option('--out <dir>', 'where to write the cases (default: assay-cases/escaped or assay-cases/mined)')
    .option('--dry-run', 'show what would be made, and write nothing')
    .option('--force', 'replace cases that are already there')
    .optionsGroup('From escaped bugs:')
    .option('--escaped', 'pair each fix with the change that brought its bug')
    .option('-C <dir>', 'the repository, bare or not (default: the current one)')
    .option('--limit <count>', 'this many bugs, and two quiet changes for every five (default: 20)')
    .option('--provider <name>', "the labeller's; rules keeps only the pairs that a message names")
    .option('--model <id>', "a short name or the provider's own id")
    .option('--max-cost <usd>', 'spend at most this much on labels (default: 10)')
    .optionsGroup("From reviewers' comments:")
    .option('--auto <count>', 'take the most reviewed of those merged lately')
    .option('--baseline <login>', 'score this reviewer instead of taking its comments as labels; repeatable', repeated)
    .option('--exclude <login>', "ignore this reviewer's comments; repeatable", repeated)
    .option('--clones <dir>', 'a folder of clones, bare or not; repeatable', repeated)
    .option('--clone <owner/repo=dir>', "the repository's clone", repeated)
    .addHelpText('after', afterHelp)
    .action((repository: string | undefined, numbers: string[], flags: GivenFlags) =>
      run(async (shell) =>
        (await import('../../eval/cases/choose-mine.ts')).chooseMine(repository, numbers, flags, shell),
      ),
    );
}
