package express

// IsPlain reports whether a command line is a `session exec` or `session call` that prints a
// bare result, so that the daemon can run it with no help from the command line's own parser.
func IsPlain(args []string) bool {
	args, _ = CutLook(args)
	if len(args) < 4 || args[1] != "session" || isFlag(args[3]) || args[3] == "" {
		return false
	}
	if args[2] == "exec" {
		return len(args) == 4 && !IsLegacyName(args[0]) // under that name exec prints JSON
	}
	for _, arg := range args {
		if arg == "--json" || arg == "--help" {
			return false
		}
	}
	return args[2] == "call" && len(args) > 4 && !isFlag(args[4])
}

// CutLook takes --look out of the words that follow `webhelm session COMMAND`. After "--" it is an argument.
func CutLook(args []string) (rest []string, look bool) {
	for at, arg := range args {
		switch {
		case arg == "--":
			return append(rest, args[at:]...), look
		case arg == "--look" && at > 2:
			look = true
		default:
			rest = append(rest, arg)
		}
	}
	return rest, look
}

func isFlag(arg string) bool { return arg != "" && arg[0] == '-' }

// LegacyName is the other name that the program answers to.
const LegacyName = "browser-workspace"

// IsLegacyName reports whether the file name in a path starts with LegacyName, in either case.
func IsLegacyName(path string) bool {
	var name []byte
	for _, char := range []byte(path) {
		switch {
		case char == '/' || char == '\\':
			name = name[:0]
		case 'A' <= char && char <= 'Z':
			name = append(name, char-'A'+'a')
		default:
			name = append(name, char)
		}
	}
	return len(name) >= len(LegacyName) && string(name[:len(LegacyName)]) == LegacyName
}
