foreach(folder IN ITEMS platform store routing runtime)
  add_subdirectory(${folder})
endforeach()
