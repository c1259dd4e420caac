// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

interface Hook {
    function paid(address to, uint256 amount) external payable returns (uint256);
}

contract C {
    event Moved(address indexed from, address indexed to, uint256 amount);
    error Short(uint256 has, uint256 wants);

    mapping(address => uint256) public balances;
    uint256[] public history;
    uint128 public moves;
    bool public paused;
    address public immutable owner;

    constructor(uint256 supply) {
        owner = msg.sender;
        balances[msg.sender] = supply;
    }

    function move(address to, uint256 amount) public returns (bool) {
        require(!paused, "paused");
        if (balances[msg.sender] < amount) revert Short(balances[msg.sender], amount);
        balances[msg.sender] -= amount;
        balances[to] += amount;
        history.push(amount);
        moves++;
        emit Moved(msg.sender, to, amount);
        return true;
    }

    function pay(Hook hook, uint256 amount) external payable returns (uint256) {
        move(address(hook), amount);
        return hook.paid{value: msg.value}(msg.sender, amount) + address(this).balance;
    }

    function pause(bool on) external {
        require(msg.sender == owner);
        paused = on;
    }

    function squares(uint8 n) external pure returns (uint256[] memory all, int256 swing) {
        all = new uint256[](n % 9);
        for (uint256 i; i < all.length; i++) {
            all[i] = i * i + 77;
            swing = int256(i) - swing * 3;
        }
    }

    function digest(bytes calldata data) external view returns (bytes32, string memory) {
        return (keccak256(abi.encodePacked(data, block.timestamp)), "digest");
    }
}
