package main

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

// completionFlag makes urfave/cli list what may follow the words before it.
const completionFlag = "--generate-bash-completion"

const bashCompletion = `_webhelm() {
  local word=${COMP_WORDS[COMP_CWORD]} words=("${COMP_WORDS[@]:0:COMP_CWORD}")
  [[ $word == -* ]] && words+=(-)
  COMPREPLY=($(compgen -W "$(SHELL= "${words[@]}" ` + completionFlag + ` 2>/dev/null)" -- "$word"))
}
complete -o default -F _webhelm webhelm browser-workspace
`

const fishCompletion = `function __webhelm_complete
  set -l words (commandline -opc)
  string match -q -- '-*' (commandline -ct); and set -a words -
  env SHELL= $words ` + completionFlag + ` 2>/dev/null
end
complete -c webhelm -a '(__webhelm_complete)'
`

const powerShellCompletion = `Register-ArgumentCompleter -Native -CommandName webhelm -ScriptBlock {
  param($word, $ast)
  $words = @($ast.CommandElements | Select-Object -Skip 1 | ForEach-Object { "$_" } | Where-Object { $_ -ne $word })
  if ($word.StartsWith('-')) { $words += '-' }
  & webhelm @words ` + completionFlag + ` | Where-Object { $_.StartsWith($word) }
}
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print the completion script for a shell",
		ArgsUsage:   "bash|zsh|fish|powershell",
		Description: example("source <(webhelm completion bash)"),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			script, known := map[string]string{
				"bash":       bashCompletion,
				"zsh":        "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion,
				"fish":       fishCompletion,
				"powershell": powerShellCompletion,
			}[c.Args().First()]
			if !known {
				return misuse(c, "expected %s", c.Command.ArgsUsage)
			}
			_, err := fmt.Print(script)
			return err
		},
	}
}
