"""Groups, their order, their messages and their JSON form: pure functions over plain data."""
