// Verifies one long proof across MPI ranks. Each rank compiles for its own CPU and checks one run of segments
// on one thread. Only the first rank needs the file.
//
//   mpirun -n 8 mpi_verify FILE [SPEC]
#include <mpi.h>
#include <strings.h>

#include <climits>
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>
#include <sstream>

namespace {

// The library reads a whole proof before it hashes, and then reports its iterations. Stopping there checks
// the form and the spec, so that `share_of` may trust them.
uint64_t claimed_iterations(const hashjit::Hash& hash, const std::string& proof) {
  struct Counted {
    uint64_t total;
  };
  try {
    return hash.verify(proof, {.progress = [](uint64_t, uint64_t total) -> bool { throw Counted{total}; }})
        .iterations;
  } catch (const Counted& counted) {
    return counted.total;
  }
}

// A proof of its own, of the segments whose middles lie in one rank's part of the iterations.
struct Share {
  std::string start, segments;
  uint64_t segments_before = 0;
  std::vector<uint64_t> lines;  // of its segments in the file
};

Share share_of(const std::string& proof, uint64_t total, uint64_t rank, uint64_t ranks) {
  Share share;
  std::istringstream text(proof);
  uint64_t line_number = 0, done = 0;
  for (std::string line, first, value; std::getline(text, line);) {
    ++line_number;
    if (!(std::istringstream(line) >> first >> value)) continue;
    if (strcasecmp(first.c_str(), "start") == 0) share.start = value;
    if (first[0] < '0' || first[0] > '9') continue;
    const uint64_t iterations = std::stoull(first), owner = (done + iterations / 2) / (total / ranks + 1);
    done += iterations;
    if (owner < rank) {
      share.start = value;
      ++share.segments_before;
    } else if (owner == rank) {
      share.segments += line + '\n';
      share.lines.push_back(line_number);
    }
  }
  return share;
}

std::string read_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string("can't open ") + path);
  std::string text{std::istreambuf_iterator<char>(file), {}};
  if (text.size() > INT_MAX) throw std::runtime_error("the proof is too long for one MPI message");
  return text;
}

int verify(const char* path, const char* spec, int rank, int ranks) {
  const hashjit::Hash hash = hashjit::compile(spec);
  std::string proof = rank == 0 ? read_file(path) : "";
  uint64_t total = rank == 0 ? claimed_iterations(hash, proof) : 0, size = proof.size();
  MPI_Bcast(&total, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  proof.resize(size);
  MPI_Bcast(proof.data(), static_cast<int>(size), MPI_CHAR, 0, MPI_COMM_WORLD);

  const Share share = share_of(proof, total, rank, ranks);
  std::array<int64_t, 2> bad = {INT64_MAX, INT64_MAX};  // a segment and its line, which grow together
  if (!share.lines.empty()) {
    const hashjit::ProofResult result = hash.verify("hashjit-proof 1\nspec " + hash.spec() + "\nstart " +
                                                    share.start + '\n' + share.segments + "end\n");
    if (!result.valid()) {
      bad = {static_cast<int64_t>(share.segments_before + result.bad_segment),
             static_cast<int64_t>(share.lines[result.bad_segment - 1])};
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, bad.data(), 2, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);

  if (rank != 0) return 0;
  if (bad[0] != INT64_MAX) {
    std::cout << "segment " << bad[0] << " on line " << bad[1] << " is wrong" << std::endl;
    return 1;
  }
  // A rank past the last would start at the proof's end.
  std::cout << total << " iterations lead from " << share.start << " to "
            << share_of(proof, total, ranks, ranks).start << std::endl;
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, status = 2;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    if (argc != 2 && argc != 3) throw std::runtime_error("usage: mpi_verify FILE [SPEC]");
    status = verify(argv[1], argc == 3 ? argv[2] : "sha256", rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << "rank " << rank << ": " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
