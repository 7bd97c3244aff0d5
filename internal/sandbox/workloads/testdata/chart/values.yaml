hookTag: v1
