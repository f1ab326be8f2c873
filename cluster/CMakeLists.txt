foreach(folder IN ITEMS platform store routing runtime replay)
  add_subdirectory(${folder})
endforeach()
