package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
)

// npmMain is not webhelm, which is another project's package.
const npmMain = "webhelm-go"

//go:embed npm
var npmScripts embed.FS

// npmSystem returns a target's system and processor as Node names them.
func npmSystem(target string) (system, cpu string) {
	system, cpu, _ = strings.Cut(strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(target), "/")
	return system, cpu
}

func npmName(target string) string {
	system, cpu := npmSystem(target)
	return npmMain + "-" + system + "-" + cpu
}

// npmBinaryPackage holds one system's binary. npm installs only the one that fits.
func npmBinaryPackage(target, version string, program member) (member, error) {
	system, cpu := npmSystem(target)
	manifest := map[string]any{"description": "The webhelm binary for " + target, "os": []string{system}, "cpu": []string{cpu}}
	return npmPackage(npmName(target), version, manifest, program)
}

// npmMainPackage is the small one that people install.
func npmMainPackage(version string) (member, error) {
	binaries := map[string]string{}
	for _, target := range targets() {
		if target != extensionTarget {
			binaries[npmName(target)] = version
		}
	}
	var members []member
	for _, names := range [][2]string{{"launcher.cjs", "webhelm"}, {"binary.cjs", "binary.cjs"}, {"install.cjs", "install.cjs"}} {
		content, err := npmScripts.ReadFile("npm/" + names[0])
		if err != nil {
			return member{}, err
		}
		members = append(members, member{names[1], 0o755, content})
	}
	return npmPackage(npmMain, version, map[string]any{
		"description": "Many AI agents at once in one logged-in Chrome", "type": "commonjs", "bin": map[string]string{"webhelm": "webhelm"},
		"scripts": map[string]string{"postinstall": "node install.cjs"}, "optionalDependencies": binaries,
	}, members...)
}

func npmPackage(name, version string, manifest map[string]any, members ...member) (member, error) {
	manifest["name"], manifest["version"] = name, version
	encoded, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return member{}, err
	}
	members = append(members, member{"package.json", 0o644, encoded})
	for i := range members {
		members[i].name = "package/" + members[i].name
	}
	var tarball bytes.Buffer
	err = writeTarGz(&tarball, members)
	return member{fmt.Sprintf("%s-%s.tgz", name, version), 0o644, tarball.Bytes()}, err
}
