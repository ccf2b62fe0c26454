package host

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/python"
	"github.com/webhelm/webhelm/host/internal/settings"
)

func (d *daemon) doctor(ctx context.Context, _ struct{}) (client.Diagnosis, error) {
	diagnosis := client.Diagnosis{OK: true}
	add := func(name, detail string, err error) {
		check := client.Check{Name: name, OK: err == nil, Detail: detail}
		if failure := fault.From(err); failure != nil {
			check.Detail, check.Code, check.Fix = failure.Cause, string(failure.Code), failure.Next
		}
		diagnosis.Checks, diagnosis.OK = append(diagnosis.Checks, check), diagnosis.OK && check.OK
	}
	add("socket", home.Socket(d.home), nil) // the socket works, since this call came through it
	add("store", filepath.Join(d.home, home.Database), d.db.Check(ctx))
	version, err := pythonVersion(ctx)
	add("python", version, err)
	browserKey, product, err := d.sessions.Ready(ctx)
	add("browser", product, cmp.Or(err, d.sessions.SaveLogins(ctx)))
	if old := fault.From(browser.CheckVersion(product)); old != nil {
		diagnosis.Checks = append(diagnosis.Checks, client.Check{Name: "version", Optional: true, Detail: old.Cause, Code: string(old.Code), Fix: old.Next})
	}
	diagnosis.Checks = append(diagnosis.Checks, d.checkExtensions(ctx, browserKey, product)...)
	return diagnosis, nil
}

func pythonVersion(ctx context.Context) (string, error) {
	caller := settings.From(ctx)
	program, err := python.Find(caller)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, "-I", "-c", "import sys; assert sys.version_info >= (3, 8); print('Python', sys.version.split()[0])")
	cmd.Env, cmd.Dir = caller.Env, caller.Cwd
	version, err := cmd.Output()
	if err != nil || !strings.HasPrefix(string(version), "Python") {
		return "", fault.New(fault.PythonNotFound, "%s is not a working Python 3.8 or later", program).Then("%s", python.Advice(runtime.GOOS))
	}
	return strings.TrimSpace(string(version)) + " at " + program, nil
}
