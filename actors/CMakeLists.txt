foreach(folder IN ITEMS
        gateway outbound
        catalog/values catalog/merge catalog catalog/api
        feeds/formats feeds/rows feeds/export feeds/schedule feeds/runs feeds feeds/api)
  add_subdirectory(${folder})
endforeach()
