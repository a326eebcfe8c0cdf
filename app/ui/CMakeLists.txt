gridscope_layer(ui gridscope_export gridscope_lessons imgui tomlplusplus::tomlplusplus)
