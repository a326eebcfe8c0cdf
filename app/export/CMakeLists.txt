gridscope_layer(export gridscope_render PNG::PNG nlohmann_json::nlohmann_json)
