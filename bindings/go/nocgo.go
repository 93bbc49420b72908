//go:build !cgo

package hashjit

// Go has no way to state an error, but the compiler quotes a constant of the wrong type.
const _ int = "hashjit needs cgo: set CGO_ENABLED=1, with a C compiler"
