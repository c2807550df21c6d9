"""Commands parse, call the library and show the result. Keep their imports light."""
