// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

interface Peer {
    function pair(uint256 x) external returns (uint256, uint256);
    function quote() external view returns (uint256);
}

// Its results depend on what other contracts do.
contract C {
    uint256 total;
    bool locked;
    event Step(uint256 n);

    function guarded(Peer p, uint256 x) external returns (uint256) {
        require(!locked);
        locked = true;
        emit Step(total);
        (uint256 a, uint256 b) = p.pair(x);
        emit Step(a);
        locked = false;
        return total += b;
    }

    function delegate(address to) external returns (uint256) {
        total = 1;
        (bool ok, bytes memory data) = to.delegatecall("");
        total = ok ? total + data.length : 2;
        return total;
    }

    function pay(address to) external returns (uint256) {
        uint256 had = address(this).balance;
        (bool ok, ) = to.call{value: 1}("");
        require(ok);
        return had ^ address(this).balance;
    }

    function attempt(Peer p) external view returns (uint256) {
        try p.quote() returns (uint256 n) { return n; } catch (bytes memory why) { return why.length; }
    }
}
