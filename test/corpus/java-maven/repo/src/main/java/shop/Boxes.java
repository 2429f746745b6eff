package shop;

public final class Boxes {
  /** How many boxes of this size it takes to hold all the items. */
  public static int needed(int items, int size) {
    return items / size;
  }
}
