// Package structurize adds and removes the merge declarations of SPIR-V.
package structurize
