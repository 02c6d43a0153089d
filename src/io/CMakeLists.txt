lehmann_library(io USES lehmann_base PRIVATE HDF5::HDF5)

find_package(EXPAT)
if(EXPAT_FOUND)
  set_source_files_properties(xml_reader.cpp PROPERTIES COMPILE_DEFINITIONS LEHMANN_HAVE_EXPAT)
  target_link_libraries(lehmann_io PRIVATE EXPAT::EXPAT)
else()
  message(STATUS "Without Expat: QuakeML and StationXML will be refused")
endif()
