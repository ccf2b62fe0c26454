// Package version names this build.
package version

// Number is a variable so that a build can set it with -ldflags -X.
var Number = "0.1.0"
