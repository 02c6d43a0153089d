// Portable kernels for lists of nodes: sources, sensors and halos.

/// node = kept node + sum of weight x F, over the node's terms. `functions[term]` is where that F starts in `samples`.
KERNEL void add_sources(int count, GLOBAL const long* nodes, GLOBAL const int* first_terms,
                        GLOBAL const long* functions, GLOBAL const Scalar* weights, GLOBAL const Scalar* samples,
                        int sample, Scalar kept, long start, GLOBAL Scalar* fields) {
  FOR_EACH (n, count) {
    Scalar value = kept * fields[start + nodes[n]];
    for (int term = first_terms[n]; term < first_terms[n + 1]; ++term) {
      value += weights[term] * samples[functions[term] + sample];
    }
    fields[start + nodes[n]] = value;
  }
}

KERNEL void read_cells(int count, GLOBAL const int* cells, Reading reading, GLOBAL const Scalar* fields, long start,
                       GLOBAL Scalar* values) {
  FOR_EACH (n, count) {
    Scalar sum = 0;
    for (int copy = 0; copy < reading.copies; ++copy) {
      GLOBAL const Scalar* cell = fields + copy * reading.copy + cells[n];
      sum += cell[reading.first] + (reading.second < 0 ? 0 : cell[reading.second]);
    }
    values[start + n] = sum;
  }
}

/// Piece p of a message is the `length` values of the fields from `starts[p]` on.
KERNEL void pack_planes(int count, int length, GLOBAL const long* starts, GLOBAL const Scalar* fields,
                        GLOBAL Scalar* message) {
  FOR_EACH (n, count) message[n] = fields[starts[n / length] + n % length];
}

KERNEL void unpack_planes(int count, int length, GLOBAL const long* starts, GLOBAL const Scalar* message,
                          GLOBAL Scalar* fields) {
  FOR_EACH (n, count) fields[starts[n / length] + n % length] = message[n];
}
