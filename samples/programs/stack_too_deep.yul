// Seventeen parameters are all still needed when the last one is stored.
{
    report(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17)

    function report(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q) {
        sstore(0, q)
        log4(a, b, c, d, e, f)
        log4(g, h, i, j, k, l)
        log3(m, n, o, p, q)
    }
}
