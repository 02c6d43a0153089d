lehmann_library(flow USES lehmann_mesher lehmann_cpu lehmann_gpu)
foreach(name stokes multigrid heat vectors)
  set(files kernels/element.h kernels/${name}.h)
  lehmann_kernels(lehmann_flow flow_${name} SIMD FILES kernels/layout.h
                  GPU kernels/runs_gpu.h ${files} CPU kernels/runs_cpu.hpp ${files})
endforeach()
