{
    let x := calldataload(0)
    if lt(x, 10) { revert(0, 0) }
    sstore(byte(1, x), addmod(x, shl(4, 1), 7))
}
