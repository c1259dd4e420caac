// Sums the first n numbers. Nothing in the loop's body mentions n.
{
    let n := calldataload(0)
    let sum := 0
    for { let i := 0 } lt(i, n) { i := add(i, 1) } {
        sum := add(sum, i)
    }
    sstore(0, sum)
}
