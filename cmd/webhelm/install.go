package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/webhelm/webhelm/host"
	"github.com/webhelm/webhelm/installer"
)

func installCommand() *cli.Command {
	return &cli.Command{
		Name:        "install",
		Usage:       "connect your own Chrome, Chromium, Edge or Brave to webhelm; the managed Chrome needs none of this",
		Description: example("webhelm install", "webhelm install --skill ~/.claude/skills"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "user-data-dir", Usage: "register only the browser that runs with --user-data-dir=`DIR`"},
			&cli.StringFlag{Name: "extension-id", Usage: "also admit the build of the extension with this `ID`, such as a store's"},
			&cli.StringFlag{Name: "skill", Usage: "also copy the agent skill to `DIR`/webhelm"},
			&cli.BoolFlag{Name: "autostart", Usage: "also start the daemon whenever you log in, for scheduled work", DisableDefaultText: true},
		},
		Action: install,
	}
}

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:        "uninstall",
		Usage:       "undo install; the state folder, with its logins, is kept",
		Description: example("webhelm uninstall"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "user-data-dir", Usage: "unregister only the browser that runs with --user-data-dir=`DIR`"},
		},
		Action: uninstall,
	}
}

func install(c *cli.Context) error {
	installation, userDataDir, err := installTarget(c)
	if err != nil {
		return err
	}
	skillDir, err := folderFlag(c, "skill")
	if err != nil {
		return err
	}
	var report struct {
		Extension struct {
			ID   string `json:"id"`
			Path string `json:"path"`
		} `json:"extension"`
		installer.Result
		Skill string `json:"skill,omitempty"`
		Next  string `json:"next"`
	}
	report.Extension.ID, report.Extension.Path = installer.ExtensionID, installation.Root()
	report.Result, err = installation.Install(installer.Options{UserDataDir: userDataDir, ExtensionID: c.String("extension-id"), Autostart: c.Bool("autostart")})
	if err == nil && skillDir != "" {
		report.Skill, err = installation.InstallSkill(skillDir)
	}
	if err != nil {
		return err
	}
	report.Next = "pin the extension to the toolbar, open its popup and turn on 'Allow agents in this browser'"
	if c.String("extension-id") == "" {
		report.Next = fmt.Sprintf("on chrome://extensions turn on Developer mode, press Load unpacked and choose %s; then %s",
			installation.Root(), report.Next)
	}
	return printJSON(report)
}

func uninstall(c *cli.Context) error {
	installation, userDataDir, err := installTarget(c)
	if err != nil {
		return err
	}
	removed, err := installation.Uninstall(userDataDir)
	if err != nil {
		return err
	}
	return printJSON(struct {
		Removed []string `json:"removed"`
		Kept    string   `json:"kept"`
		Next    string   `json:"next"`
	}{removed, installation.Home, "remove the extension on chrome://extensions"})
}

func installTarget(c *cli.Context) (installation installer.Installation, userDataDir string, err error) {
	err = wantArgs(c, 0, 0)
	if err == nil {
		userDataDir, err = folderFlag(c, "user-data-dir")
	}
	if err == nil {
		installation, err = host.Installation()
	}
	return installation, userDataDir, err
}

// folderFlag returns a flag's folder as an absolute path, or "" if the flag is absent.
func folderFlag(c *cli.Context, name string) (string, error) {
	dir := c.String(name)
	if dir == "" && c.IsSet(name) {
		return "", misuse(c, "--%s names no folder", name)
	}
	if dir == "" {
		return "", nil
	}
	// No shell expands the tilde in --flag=~/dir.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest), nil
		}
	}
	return filepath.Abs(dir)
}
