#version 450
// Built-ins, barriers and every exact subgroup operation, in two subgroups.
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0, std430) buffer Buf { uint w[]; };

shared uint board[16];
uint next;
void put(uint x) { w[next] = x; next += 16u; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(x ? 1u : 0u); }
void put(float x) { put(floatBitsToUint(x)); }
#define SCANS(op, x) put(subgroup##op(x)); put(subgroupInclusive##op(x));

void main() {
  uint lane = gl_LocalInvocationIndex, x = w[lane & 7u] * (lane + 1u) >> 3;
  next = 8u + lane;
  put(gl_LocalInvocationID.x + 10u * gl_LocalInvocationID.y); put(gl_GlobalInvocationID.y + gl_WorkGroupID.x + gl_NumWorkGroups.z);
  put(gl_SubgroupSize); put(gl_SubgroupInvocationID); put(gl_SubgroupID); put(gl_NumSubgroups);
  put(gl_SubgroupEqMask.x); put(gl_SubgroupGeMask.x); put(gl_SubgroupGtMask.x); put(gl_SubgroupLeMask.x); put(gl_SubgroupLtMask.x);
  board[lane] = x;
  barrier();
  put(board[15u - lane]);
  put(subgroupBroadcast(x, 2u)); put(subgroupShuffle(x, x & 7u)); put(subgroupShuffleXor(x, 5u));
  put(subgroupShuffleUp(x, 1u)); put(subgroupShuffleDown(x, 2u));
  put(subgroupQuadBroadcast(x, 1u)); put(subgroupQuadSwapHorizontal(x)); put(subgroupQuadSwapVertical(x)); put(subgroupQuadSwapDiagonal(x));
  if ((x & 3u) != 0u) {
    bool odd = (x & 4u) != 0u;
    uvec4 ballot = subgroupBallot(odd);
    put(subgroupElect()); put(subgroupAll(odd)); put(subgroupAny(odd)); put(subgroupAllEqual(odd)); put(subgroupBroadcastFirst(x));
    put(ballot.x); put(subgroupInverseBallot(ballot)); put(subgroupBallotBitExtract(ballot, 3u)); put(subgroupBallotBitCount(ballot));
    put(subgroupBallotInclusiveBitCount(ballot)); put(subgroupBallotExclusiveBitCount(ballot));
    put(subgroupBallotFindLSB(ballot)); put(subgroupBallotFindMSB(ballot));
    SCANS(Add, x) SCANS(Mul, x) SCANS(Min, x) SCANS(Max, x) SCANS(And, x) SCANS(Or, x) SCANS(Xor, x)
    SCANS(Min, int(x << 3)) SCANS(Max, int(x << 3)) SCANS(Add, float(x & 15u)) SCANS(Mul, float(x & 3u)) SCANS(Min, float(x & 15u))
    put(subgroupExclusiveAdd(x)); put(subgroupExclusiveOr(x));
  }
  next = 8u + lane + 16u * 64u;
  for (uint i = 0u; i < 4u; i++) {
    if ((x >> i & 3u) == 0u) continue;
    put(subgroupAdd(i + 1u));
    if ((x >> i & 12u) == 0u) break;
  }
  put(subgroupAdd(1u));
}
