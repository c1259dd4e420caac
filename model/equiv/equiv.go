// Package equiv decides whether a later version of a program refines an earlier
// one: whether, on each input on which the earlier is defined, the later does
// something that the earlier may do.
//
// It runs both versions on the same inputs and compares all that can be
// observed. The inputs come first from seeds, which favour small numbers and
// limits. Then they are guided: a run records which scalar of the input each
// comparison saw, and the search changes that scalar to make the comparison go
// another way. An input on which the runs differ is a witness. It is shrunk, and
// it accuses the later program only if the difference rests on no approximation.
//
// If no run differs, package proof may show that none can. Failing that, the
// solver proposes inputs, which are judged by running like any other.
package equiv
