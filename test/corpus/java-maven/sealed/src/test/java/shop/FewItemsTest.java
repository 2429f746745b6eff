package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FewItemsTest {
  @Test
  public void oneItemNeedsABox() {
    assertEquals(1, Boxes.needed(1, 50));
  }
}
