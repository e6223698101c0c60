"""What is stored about watches. Each collection has one writer, named in its module; any service may read it."""
