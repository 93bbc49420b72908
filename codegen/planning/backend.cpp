#include "codegen/planning/backend.hpp"

#include <fmt/format.h>

#include "codegen/analysis/compression.hpp"
#include "codegen/lower/unit.hpp"

namespace hashjit::codegen {
namespace {

using enum Feature;

// The CPUs that stop at SSE or AVX have no BMI.
constexpr std::array<BackendRow, 9> backend_rows = {{
    {Backend::scalar, Arch::x86_64, std::nullopt, {bmi}, 0},
    {Backend::sse, Arch::x86_64, sse, {sse}, 16},
    {Backend::avx, Arch::x86_64, avx, {sse, avx}, 16},
    {Backend::avx2, Arch::x86_64, avx2, {bmi, sse, avx, avx2}, 32},
    {Backend::avx512, Arch::x86_64, avx512, {bmi, sse, avx, avx2, avx512}, 64},
    {Backend::sha_ni, Arch::x86_64, sha_ni, {bmi, sse, avx, avx2, avx512, sha_ni}, 0},
    {Backend::scalar, Arch::aarch64, std::nullopt, {}, 0},
    {Backend::neon, Arch::aarch64, neon, {neon, arm_sha3}, 16},
    {Backend::arm_sha, Arch::aarch64, arm_sha, {neon, arm_sha, arm_sha512}, 0},
}};

const BackendRow* find_row(Arch arch, Backend backend) {
  const std::span<const BackendRow> rows = rows_of(arch);
  const auto found = std::ranges::find(rows, backend, &BackendRow::backend);
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

std::span<const BackendRow> rows_of(Arch arch) {
  return std::ranges::equal_range(backend_rows, arch, {}, &BackendRow::arch);
}

std::vector<Backend> native_backends(Arch arch) {
  std::vector<Backend> list;
  for (const BackendRow& row : rows_of(arch)) list.push_back(row.backend);
  return list;
}

std::string obstacle(const Target& machine, Backend backend) {
  if (backend == Backend::automatic) return "";
  const BackendRow* row = find_row(machine.arch, backend);
  if (row == nullptr) {
    return fmt::format("backend {} makes no machine code for {}", to_string(backend),
                       to_string(machine.arch));
  }
  if (!row->needs || machine.has(*row->needs)) return "";
  return fmt::format("backend {} needs the CPU feature {}, which is missing or hidden", to_string(backend),
                     to_string(*row->needs));
}

std::string obstacle(const Target& machine, Backend backend, const spec::Spec& spec) {
  std::string why = obstacle(machine, backend);
  if (!why.empty() || backend == Backend::automatic || !find_row(machine.arch, backend)->is_hardware())
    return why;
  const auto compression = compression_of(spec);
  const HardwareUnit* unit = find_unit(*compression, machine.arch);
  if (unit == nullptr) {
    return fmt::format(
        "backend {} can't compute this spec: its instructions have the rounds of SHA-1 and of {} with the "
        "standard big sigmas{}{}",
        to_string(backend), backend == Backend::sha_ni ? "32-bit SHA-2" : "SHA-2",
        compression->near_miss.empty() ? "" : ", and ", compression->near_miss);
  }
  if (machine.has(unit->feature)) return "";
  return fmt::format("backend {} needs the CPU feature {} for this spec, which is missing or hidden",
                     to_string(backend), to_string(unit->feature));
}

Target target_for(const Target& machine, Backend backend) {
  return {machine.arch, machine.features & find_row(machine.arch, backend)->may_use, machine.core};
}

}  // namespace hashjit::codegen
